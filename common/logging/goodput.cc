#include "common/logging/goodput.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace trainmark {
namespace {

// In the order of Stretch::Kind.
constexpr std::array<std::string_view, 6> kKindNames = {"downtime",   "startup", "steps",
                                                        "evaluation", "saving",  "alive"};

constexpr std::pair<const char*, double Goodput::*> kParts[] = {
    {"kept_steps", &Goodput::kept_steps}, {"startup", &Goodput::startup},
    {"input", &Goodput::input},           {"evaluation", &Goodput::evaluation},
    {"saving", &Goodput::saving},         {"lost_steps", &Goodput::lost_steps},
    {"downtime", &Goodput::downtime}};

std::optional<Stretch> ParseStretch(std::string_view line) {
  const std::vector<std::string_view> fields = absl::StrSplit(line, ' ');
  const auto* name = std::ranges::find(kKindNames, fields[0]);
  if (fields.size() != 4 || name == kKindNames.end()) return std::nullopt;
  Stretch stretch = {static_cast<Stretch::Kind>(name - kKindNames.begin()), 0};
  const bool has_numbers = absl::SimpleAtoi(fields[1], &stretch.end_ms) &&
                           absl::SimpleAtoi(fields[2], &stretch.step) &&
                           absl::SimpleAtoi(fields[3], &stretch.input_ms);
  return has_numbers ? std::optional(stretch) : std::nullopt;
}

class Ledger {
 public:
  void Add(const Stretch& stretch) {
    const double end = stretch.end_ms / 1000.0;
    if (!covered_) covered_ = alive_ = end;
    switch (stretch.kind) {
      case Stretch::kDowntime:
        goodput_.lost_steps += CoverUntil(std::min(alive_, end));
        goodput_.downtime += CoverUntil(end);
        ++goodput_.attempts;
        break;
      case Stretch::kStartup:
        goodput_.startup += CoverUntil(end);
        LoseStepsAfter(stretch.step);
        break;
      case Stretch::kSteps:
        steps_.push_back({stretch.step, CoverUntil(end), stretch.input_ms / 1000.0});
        break;
      case Stretch::kEvaluation:
        goodput_.evaluation += CoverUntil(end);
        break;
      case Stretch::kSaving:
        goodput_.saving += CoverUntil(end);
        break;
      case Stretch::kAlive:
        alive_ = end;
        break;
    }
  }

  Goodput Finish(int64_t last_step) && {
    LoseStepsAfter(last_step);
    for (const Steps& kept : steps_) {
      const double input = std::clamp(kept.input, 0.0, kept.seconds);
      goodput_.input += input;
      goodput_.kept_steps += kept.seconds - input;
    }
    return goodput_;
  }

 private:
  struct Steps {
    int64_t last;
    double seconds;
    double input;
  };

  // Returns the seconds that this adds. An attempt on another host may have an earlier clock.
  double CoverUntil(double end) {
    const double before = std::exchange(*covered_, std::max(*covered_, end));
    return *covered_ - before;
  }

  // A stretch of steps ends wherever a run saves or evaluates, so none has steps on both sides.
  void LoseStepsAfter(int64_t step) {
    for (; !steps_.empty() && steps_.back().last > step; steps_.pop_back()) {
      goodput_.lost_steps += steps_.back().seconds;
    }
  }

  Goodput goodput_;
  std::vector<Steps> steps_;
  std::optional<double> covered_;
  double alive_ = 0;
};

}  // namespace

std::string FormatStretch(const Stretch& stretch) {
  return absl::StrCat(kKindNames[stretch.kind], " ", stretch.end_ms, " ", stretch.step, " ",
                      stretch.input_ms, "\n");
}

Json Goodput::ToJson() const {
  Json seconds = {{"wall", wall()}};
  for (const auto& [name, part] : kParts) seconds[name] = this->*part;
  return {{"share", share()}, {"attempts", attempts}, {"seconds", seconds}};
}

std::string Goodput::Describe() const {
  std::string text = absl::StrFormat(
      "goodput %.1f%% of %.1f s in %d attempts; the rest:", 100 * share(), wall(), attempts);
  for (const auto& [name, part] : kParts) {
    if (part != &Goodput::kept_steps)
      absl::StrAppendFormat(&text, "  %s %.1f s", name, this->*part);
  }
  return text;
}

Goodput ComputeGoodput(std::string_view timeline, int64_t last_step) {
  Ledger ledger;
  for (const std::string_view line : absl::StrSplit(timeline, '\n')) {
    if (const std::optional<Stretch> stretch = ParseStretch(line)) ledger.Add(*stretch);
  }
  return std::move(ledger).Finish(last_step);
}

}  // namespace trainmark
