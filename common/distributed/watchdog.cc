#include "common/distributed/watchdog.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <tuple>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "common/base/exceptions.h"
#include "common/base/status.h"
#include "common/base/stop_signals.h"
#include "common/distributed/blame.h"
#include "common/distributed/roll_call.h"

namespace trainmark {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

// Keys of the store. While all is well, only the first is read.
constexpr char kAlarm[] = "watchdog/alarm";
constexpr char kReports[] = "watchdog/reports";
constexpr char kEnding[] = "watchdog/ending";
constexpr char kLeft[] = "watchdog/left";

// From the timeout to the last exit, these add up to less than ten seconds.
constexpr auto kToAnswer = 1000ms;
constexpr auto kToAgree = 3500ms;
constexpr auto kToWindUp = 3s;
constexpr auto kToThaw = 7s;

std::chrono::milliseconds PollingPause(int ranks) {
  return std::chrono::milliseconds(std::clamp(ranks, 50, 500));
}

// Returns the key's value, which is `value` if it had none.
std::string SetOnce(c10d::Store& store, const std::string& key, const std::string& value) {
  return store.compareSet(key, "", value);
}

// The rank comes first, so that equal errors of two ranks differ.
std::string Encode(int rank, const absl::Status& error) {
  return absl::StrJoin(
      std::tuple(rank, error.raw_code(), CulpritsOf(error).Serialize(), error.message()), "\n");
}

absl::Status Decode(std::string_view text) {
  const std::vector<std::string> fields = absl::StrSplit(text, absl::MaxSplits('\n', 3));
  const auto code = static_cast<absl::StatusCode>(std::stoi(fields.at(1)));
  return Blame(absl::Status(code, fields.at(3)), Culprits::Parse(fields.at(2)));
}

}  // namespace

Watchdog::Watchdog(const Rank& rank, const Meeting& meeting, Options options)
    : rank_(rank),
      meeting_(meeting),
      options_(std::move(options)),
      alone_(meeting.shard.world_size == 1),
      left_(alone_) {
  sigevent event = {.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
  ABSL_PCHECK(timer_create(CLOCK_MONOTONIC, &event, &dead_mans_switch_) == 0);
  PutOffDeath();
  if (!alone_) {
    store_ = meeting.store->clone();  // Gloo keeps the other connection busy while it waits.
    messenger_.emplace(PollingPause(meeting.shard.world_size), [this] { Deliver(); });
  }
  timer_.emplace(50ms, [this] { Tick(); });
}

Watchdog::~Watchdog() {
  messenger_.reset();
  Leave();
  timer_.reset();
  timer_delete(dead_mans_switch_);
}

void Watchdog::LeaveStopSignalsToCaller() {
  const absl::MutexLock lock(mutex_);
  heed_signals_ = false;
}

absl::Status Watchdog::End(const absl::Status& error) {
  // On one machine, bad input is the same for all ranks.
  const bool common = alone_ || IsShared(error) ||
                      (IsBadInput(error) && meeting_.local.world_size == meeting_.shard.world_size);
  const absl::MutexLock lock(mutex_);
  const int rank = meeting_.shard.rank;
  Propose(common ? error : Blame(At(meeting_.Name(rank), error), {{rank}}));
  return AwaitEnding();
}

bool Watchdog::ended() {
  const absl::MutexLock lock(mutex_);
  return !ending_.ok();
}

absl::Status Watchdog::CallRoll(const std::string& cause) {
  const absl::MutexLock lock(mutex_);
  Suspect(cause);
  return AwaitEnding();
}

void Watchdog::Propose(const absl::Status& error) {
  proposal_.Update(error);
  deadline_ = std::min(deadline_, Clock::now() + kToAgree);
  if (left_) Settle(error, /*ours=*/true);
}

void Watchdog::Suspect(const std::string& cause) {
  if (suspicion_.empty()) suspicion_ = cause;
  deadline_ = std::min(deadline_, Clock::now() + kToAgree);
  if (left_) Settle(FaultWithoutStore(), /*ours=*/true);
}

void Watchdog::Settle(const absl::Status& ending, bool ours) {
  if (!ending_.ok()) return;
  ending_ = ending;
  exit_code_ = options_.on_ending(ending, ours);
  deadline_ = Clock::now() + kToWindUp;
}

absl::Status Watchdog::AwaitEnding() {
  mutex_.Await(absl::Condition(+[](absl::Status* ending) { return !ending->ok(); }, &ending_));
  return ending_;
}

// If rank 0 serves the store, the loss of the one is that of the other.
absl::Status Watchdog::FaultWithoutStore() const {
  if (!proposal_.ok()) return proposal_;
  const Report own = activity_.MakeReport(meeting_.shard.rank);
  const std::string fault =
      alone_ ? NameTheFault({own}, meeting_.hosts)
             : NameLostStore(own, meeting_.leader_serves ? meeting_.hosts[0] : "");
  return Abort(fault, suspicion_, std::vector<int>(alone_ || meeting_.leader_serves ? 1 : 0, 0));
}

absl::Status Watchdog::Abort(std::string_view fault, std::string_view suspicion,
                             std::vector<int> ranks) const {
  return Blame(absl::AbortedError(absl::StrFormat("%s (%s)", fault, suspicion)),
               {std::move(ranks), suspicion == TimeoutCause(options_.timeout)});
}

void Watchdog::PutOffDeath() {
  if (!rank_.placement()) return;
  const itimerspec later = {.it_value =
                                absl::ToTimespec(absl::FromChrono(options_.timeout + kToThaw))};
  timer_settime(dead_mans_switch_, 0, &later, nullptr);
}

void Watchdog::Tick() {
  PutOffDeath();
  // Time in which the process was suspended does not count.
  const Clock::time_point now = Clock::now();
  const auto elapsed = std::min<Clock::duration>(now - std::exchange(last_tick_, now), 1s);
  const bool overdue = activity_.Age(elapsed, options_.timeout);
  const bool bereaved = rank_.AnotherHasDied();

  const absl::MutexLock lock(mutex_);
  if (!ending_.ok()) {
    if (now > deadline_ || (left_ && IsInterruption(ending_))) _exit(exit_code_);
  } else if (now > deadline_) {
    Settle(FaultWithoutStore(), /*ours=*/true);
  } else if (heed_signals_ && CaughtStopSignal() != 0) {
    Propose(CheckNotInterrupted());
  } else if (bereaved) {
    Suspect("a process has died");
  } else if (overdue) {
    Suspect(TimeoutCause(options_.timeout));
  }
}

void Watchdog::Deliver() {
  if (!store_) return;
  const absl::Status status = CatchExceptions([&] {
    Exchange();
    return absl::OkStatus();
  });
  if (status.ok()) return;
  // That alone ends nothing: the job may be over, or may not need the store again.
  store_.reset();
  const absl::MutexLock lock(mutex_);
  left_ = true;
  if (!proposal_.ok() || !suspicion_.empty()) Settle(FaultWithoutStore(), /*ours=*/true);
}

void Watchdog::Exchange() {
  const auto [proposal, suspicion] = [&] {
    const absl::MutexLock lock(mutex_);
    return std::pair(proposal_, suspicion_);
  }();
  if (!proposal.ok()) return Claim(proposal);

  const std::string own = std::to_string(meeting_.shard.rank);
  if (!suspicion.empty() && !called_ && SetOnce(*store_, kAlarm, own) == own)
    called_ = Clock::now();
  if (!store_->check({kAlarm})) return;
  if (store_->check({kEnding})) return Claim(absl::AbortedError("too late"));
  if (!std::exchange(reported_, true)) {
    const std::string line = ToLine(activity_.MakeReport(meeting_.shard.rank));
    store_->append(kReports, {line.begin(), line.end()});
  }
  // mpirun answers a death with SIGTERM to the rest, and within a moment with SIGKILL.
  const auto to_answer = CaughtStopSignal() == SIGTERM ? 150ms : kToAnswer;
  if (!called_ || Clock::now() < *called_ + to_answer + PollingPause(meeting_.shard.world_size))
    return;
  const std::vector<Report> reports = ParseReports(store_->get_to_str(kReports));
  Claim(Abort(NameTheFault(reports, meeting_.hosts), suspicion,
              RanksAtFault(reports, meeting_.shard.world_size)));
}

// Settles on `error`, or on the ending that another rank has claimed before.
void Watchdog::Claim(const absl::Status& error) {
  const std::string ours = Encode(meeting_.shard.rank, error);
  const std::string first = SetOnce(*store_, kEnding, ours);
  {
    const absl::MutexLock lock(mutex_);
    Settle(Decode(first), first == ours);
  }
  SetOnce(*store_, kAlarm, "ended");
  Leave();
}

// A rank that serves the store stays a moment, until the others have heard how the job ended.
void Watchdog::Leave() {
  const auto sign_off = [&] {
    const bool serving = meeting_.leader_serves && meeting_.shard.rank == 0;
    const Clock::time_point limit = Clock::now() + 2s;
    for (int64_t left = store_->add(kLeft, 1);
         serving && left < meeting_.shard.world_size && Clock::now() < limit;
         left = store_->add(kLeft, 0)) {
      std::this_thread::sleep_for(10ms);
    }
    return absl::OkStatus();
  };
  if (store_) CatchExceptions(sign_off).IgnoreError();
  store_.reset();
  const absl::MutexLock lock(mutex_);
  left_ = true;
}

}  // namespace trainmark
