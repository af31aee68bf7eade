#include "common/train/probe/burn_in.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/distributed/collectives/gather_json.h"
#include "common/health/card_health.h"
#include "common/logging/goodput.h"
#include "common/train/probe/checkpoint_timing.h"
#include "common/train/probe/contention_meter.h"
#include "common/train/probe/probe.h"

namespace trainmark {
namespace {

constexpr int kPeriods = 120;
constexpr int kTimedCheckpoints = 4;
constexpr double kMaxRoundSeconds = 10;

// Rounds to `decimals`, which keeps the record of thousands of ranks small.
Json Rounded(std::optional<double> value, int decimals) {
  const double scale = std::pow(10, decimals);
  return value ? Json(std::round(*value * scale) / scale) : Json();
}

class BurnIn {
 public:
  explicit BurnIn(const BurnInSetup& setup)
      : setup_(setup),
        all_(setup.runtime.communicator),
        duration_(setup.runtime.config.probe().burn_in_seconds()),
        timer_(setup.runtime, setup.workload, all_, setup.drill) {}

  absl::Status Run() {
    setup_.report({{"burn_in", Totals(Json::array())}});
    TM_ASSIGN_OR_RETURN(expected_checksum_, ComputeChecksum());
    // A period has room for a round and its check.
    TM_ASSIGN_OR_RETURN(steps_in_round_,
                        timer_.WarmUp(std::min(0.8 * duration_ / kPeriods, kMaxRoundSeconds)));
    saves_ = !all_.Broadcast(setup_.out.string()).empty();
    if (setup_.card != nullptr) setup_.card->TakeRecent();
    ContentionMeter contention(all_);
    Charge(goodput_.startup);
    do {
      TM_RETURN_IF_ERROR(RunPeriod(contention));
    } while (elapsed_ < duration_);
    return absl::OkStatus();
  }

 private:
  absl::Status RunPeriod(ContentionMeter& contention) {
    const double end = std::min((++periods_) * duration_ / kPeriods, duration_);
    StepSplit sum;
    int rounds = 0;
    do {
      TM_ASSIGN_OR_RETURN(const StepSplit round, Train());
      sum = {sum.input + round.input, sum.compute + round.compute,
             sum.collectives + round.collectives};
      ++rounds;
      TM_RETURN_IF_ERROR(Check());
    } while (elapsed_ < end);
    if (saves_ && timings_.size() < kTimedCheckpoints &&
        elapsed_ >= timings_.size() * duration_ / kTimedCheckpoints) {
      TimeOneCheckpoint();
    }
    const CardHealth card = setup_.card != nullptr ? setup_.card->TakeRecent() : CardHealth();
    const Json own = {
        Rounded(sum.input / rounds, 7),
        Rounded(sum.compute / rounds, 7),
        Rounded(sum.collectives / rounds, 7),
        Rounded(contention.Lap(), 2),
        Rounded(card[Gauge::kTemperature], 0),
        Rounded(card[Gauge::kPower], 0),
        Rounded(card[Gauge::kSmClock], 0),
        Rounded(std::max(card[Gauge::kThermallyThrottled], card[Gauge::kHardwareSlowdown]), 2)};
    Json fields = {{"period", {{"seconds", elapsed_}, {"ranks", GatherJson(own, all_)}}},
                   {"burn_in", GatherTotals()}};
    // The cards' reports are large, so they are repeated only now and then, or after a new fault.
    const bool has_new_fault = !Faults(card).empty() && !std::exchange(had_fault_, true);
    if (all_.Max({has_new_fault})[0] != 0 || periods_ % 10 == 0 || elapsed_ >= duration_)
      fields["cards"] = GatherJson(setup_.card != nullptr ? setup_.card->Report() : Json(), all_);
    setup_.report(fields);
    return absl::OkStatus();
  }

  absl::StatusOr<StepSplit> Train() {
    setup_.drill.SetBurnInProgress(elapsed_ / duration_, checks_);
    TM_ASSIGN_OR_RETURN(const StepSplit round, timer_.TakeRound(steps_in_round_));
    Charge(goodput_.kept_steps);
    goodput_.kept_steps -= steps_in_round_ * round.input;
    goodput_.input += steps_in_round_ * round.input;
    return round;
  }

  absl::StatusOr<std::string> ComputeChecksum() {
    absl::StatusOr<std::string> checksum = setup_.compute_checksum();
    setup_.runtime.Activate();
    return checksum;
  }

  absl::Status Check() {
    TM_ASSIGN_OR_RETURN(const std::string checksum, ComputeChecksum());
    ++checks_;
    const bool is_first_wrong = checksum != expected_checksum_ && wrong_checks_++ == 0;
    if (is_first_wrong) first_wrong_seconds_ = elapsed_;
    Charge(goodput_.evaluation);
    // A rank's first wrong result is reported at once, so that an interruption cannot lose it.
    if (all_.Max({is_first_wrong})[0] != 0) setup_.report({{"burn_in", GatherTotals()}});
    return absl::OkStatus();
  }

  void TimeOneCheckpoint() {
    State state;
    state.Add(kModelPrefix, setup_.weights);
    timer_.step().AddState(state);
    timings_.push_back(TimeCheckpoint(setup_.runtime, state, setup_.out));
    timer_.step().OnStateRestored();
    Charge(goodput_.saving);
  }

  // Collective. Adds the time since the last call to `account`. All ranks go by rank 0's clock, so
  // that they agree on when to stop.
  void Charge(double& account) {
    const double now = 1e-3 * all_.Max({all_.is_leader() ? NowMilliseconds() - start_ms_ : 0})[0];
    account += now - std::exchange(elapsed_, now);
  }

  Json GatherTotals() {
    Json wrong = Json::array();
    const Json own = {
        {"rank", all_.shard().rank}, {"count", wrong_checks_}, {"seconds", first_wrong_seconds_}};
    for (const Json& rank : GatherJson(wrong_checks_ > 0 ? own : Json(), all_)) {
      if (!rank.is_null()) wrong.push_back(rank);
    }
    return Totals(wrong);
  }

  Json Totals(const Json& wrong_checks) const {
    return {
        {"planned_seconds", duration_}, {"seconds", elapsed_},     {"checks", checks_},
        {"wrong_checks", wrong_checks}, {"checkpoints", timings_}, {"goodput", goodput_.ToJson()}};
  }

  const BurnInSetup& setup_;
  Communicator& all_;
  const double duration_;
  const int64_t start_ms_ = NowMilliseconds();
  RoundTimer timer_;
  int64_t steps_in_round_ = 0;
  bool saves_ = false;
  std::string expected_checksum_;

  double elapsed_ = 0;
  int periods_ = 0;
  int checks_ = 0;
  int wrong_checks_ = 0;
  double first_wrong_seconds_ = 0;
  bool had_fault_ = false;
  Json timings_ = Json::array();
  Goodput goodput_ = {.attempts = 1};  // The checks count as evaluation.
};

}  // namespace

absl::Status RunBurnIn(const BurnInSetup& setup) { return BurnIn(setup).Run(); }

}  // namespace trainmark
