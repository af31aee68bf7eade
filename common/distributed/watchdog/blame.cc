#include "common/distributed/watchdog/blame.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace trainmark {
namespace {

constexpr char kSharedMark[] = "trainmark/shared";
constexpr char kCulpritsMark[] = "trainmark/culprits";
constexpr std::string_view kStuck = "stuck";

}  // namespace

absl::Status MarkShared(absl::Status error) {
  error.SetPayload(kSharedMark, absl::Cord());
  return error;
}

bool IsShared(const absl::Status& error) { return error.GetPayload(kSharedMark).has_value(); }

std::string Culprits::Serialize() const {
  return absl::StrCat(stuck ? kStuck : "", " ", absl::StrJoin(ranks, " "));
}

Culprits Culprits::Parse(std::string_view line) {
  Culprits culprits;
  for (const std::string_view word : absl::StrSplit(line, ' ', absl::SkipEmpty())) {
    if (word == kStuck) {
      culprits.stuck = true;
    } else {
      culprits.ranks.push_back(std::stoi(std::string(word)));
    }
  }
  return culprits;
}

absl::Status WithCulprits(absl::Status error, const Culprits& culprits) {
  error.SetPayload(kCulpritsMark, absl::Cord(culprits.Serialize()));
  return error;
}

Culprits CulpritsOf(const absl::Status& error) {
  return Culprits::Parse(std::string(error.GetPayload(kCulpritsMark).value_or(absl::Cord())));
}

}  // namespace trainmark
