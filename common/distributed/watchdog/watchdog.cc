#include "common/distributed/watchdog/watchdog.h"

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
#include "common/distributed/watchdog/blame.h"
#include "common/distributed/watchdog/roll_call.h"

namespace trainmark {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

// Keys in the store. While the job is healthy, only kAlarm is read.
constexpr char kAlarm[] = "watchdog/alarm";
constexpr char kReports[] = "watchdog/reports";
constexpr char kFinalError[] = "watchdog/ending";
constexpr char kDisconnectedCount[] = "watchdog/left";

// The time limits of a failing job. From the timeout to the last rank's exit takes less than ten
// seconds.
constexpr auto kAnswerTime = 1000ms;     // For the ranks to answer a roll call.
constexpr auto kAgreementTime = 3500ms;  // For the final error to be settled.
constexpr auto kCleanUpTime = 3s;        // From then until the process exits.
constexpr auto kFrozenGraceTime = 7s;    // Beyond the timeout, before a frozen rank is killed.

std::chrono::milliseconds PollInterval(int ranks) {
  return std::chrono::milliseconds(std::clamp(ranks, 50, 500));
}

// Sets `key` to `value` unless it is already set. Returns the value that the key then has.
std::string SetOnce(c10d::Store& store, const std::string& key, const std::string& value) {
  return store.compareSet(key, "", value);
}

// The rank is included, so that a rank can tell its own error from an equal one of another rank.
std::string Encode(int rank, const absl::Status& error) {
  return absl::StrJoin(
      std::tuple(rank, error.raw_code(), CulpritsOf(error).Serialize(), error.message()), "\n");
}

absl::Status Decode(std::string_view text) {
  const std::vector<std::string> fields = absl::StrSplit(text, absl::MaxSplits('\n', 3));
  const auto code = static_cast<absl::StatusCode>(std::stoi(fields.at(1)));
  return WithCulprits(absl::Status(code, fields.at(3)), Culprits::Parse(fields.at(2)));
}

}  // namespace

Watchdog::Watchdog(const Rank& rank, const Rendezvous& rendezvous, Options options)
    : rank_(rank),
      rendezvous_(rendezvous),
      options_(std::move(options)),
      single_rank_(rendezvous.shard.world_size == 1),
      disconnected_(single_rank_) {
  sigevent event = {.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
  ABSL_PCHECK(timer_create(CLOCK_MONOTONIC, &event, &kill_timer_) == 0);
  ResetKillTimer();
  if (!single_rank_) {
    store_ = rendezvous.store->clone();  // Gloo blocks the original connection while it waits.
    store_poller_.emplace(PollInterval(rendezvous.shard.world_size), [this] { PollStore(); });
  }
  timer_.emplace(50ms, [this] { Tick(); });
}

Watchdog::~Watchdog() {
  store_poller_.reset();
  Disconnect();
  timer_.reset();
  timer_delete(kill_timer_);
}

void Watchdog::LeaveStopSignalsToCaller() {
  const absl::MutexLock lock(mutex_);
  handles_stop_signals_ = false;
}

absl::Status Watchdog::End(const absl::Status& error) {
  // On one machine, bad input is the same for all ranks.
  const bool common =
      single_rank_ || IsShared(error) ||
      (IsBadInput(error) && rendezvous_.local.world_size == rendezvous_.shard.world_size);
  const absl::MutexLock lock(mutex_);
  const int rank = rendezvous_.shard.rank;
  ProposeError(common ? error : WithCulprits(At(rendezvous_.Name(rank), error), {{rank}}));
  return AwaitFinalError();
}

bool Watchdog::ended() {
  const absl::MutexLock lock(mutex_);
  return !final_error_.ok();
}

absl::Status Watchdog::CallRoll(const std::string& cause) {
  const absl::MutexLock lock(mutex_);
  RequestRollCall(cause);
  return AwaitFinalError();
}

void Watchdog::ProposeError(const absl::Status& error) {
  proposed_error_.Update(error);
  deadline_ = std::min(deadline_, Clock::now() + kAgreementTime);
  if (disconnected_) SetFinalError(error, /*ours=*/true);
}

void Watchdog::RequestRollCall(const std::string& cause) {
  if (roll_call_cause_.empty()) roll_call_cause_ = cause;
  deadline_ = std::min(deadline_, Clock::now() + kAgreementTime);
  if (disconnected_) SetFinalError(ErrorWithoutStore(), /*ours=*/true);
}

void Watchdog::SetFinalError(const absl::Status& error, bool ours) {
  if (!final_error_.ok()) return;
  final_error_ = error;
  exit_code_ = options_.on_final_error(error, ours);
  deadline_ = Clock::now() + kCleanUpTime;
}

absl::Status Watchdog::AwaitFinalError() {
  mutex_.Await(absl::Condition(+[](absl::Status* error) { return !error->ok(); }, &final_error_));
  return final_error_;
}

// Returns the final error of a rank that has no store. If rank 0 serves the store, losing the store
// means that rank 0 is at fault.
absl::Status Watchdog::ErrorWithoutStore() const {
  if (!proposed_error_.ok()) return proposed_error_;
  const RankReport own = activity_.MakeReport(rendezvous_.shard.rank);
  const std::string fault =
      single_rank_ ? DescribeFault({own}, rendezvous_.hosts)
                   : DescribeLostStore(own, rendezvous_.leader_serves ? rendezvous_.hosts[0] : "");
  return MakeAbortError(fault, roll_call_cause_,
                        std::vector<int>(single_rank_ || rendezvous_.leader_serves ? 1 : 0, 0));
}

absl::Status Watchdog::MakeAbortError(std::string_view fault, std::string_view cause,
                                      std::vector<int> ranks) const {
  return WithCulprits(absl::AbortedError(absl::StrFormat("%s (%s)", fault, cause)),
                      {std::move(ranks), cause == TimeoutCause(options_.timeout)});
}

void Watchdog::ResetKillTimer() {
  if (!rank_.placement()) return;
  const itimerspec later = {
      .it_value = absl::ToTimespec(absl::FromChrono(options_.timeout + kFrozenGraceTime))};
  timer_settime(kill_timer_, 0, &later, nullptr);
}

void Watchdog::Tick() {
  ResetKillTimer();
  // Time in which the process was suspended does not count.
  const Clock::time_point now = Clock::now();
  const auto elapsed = std::min<Clock::duration>(now - std::exchange(last_tick_, now), 1s);
  const bool overdue = activity_.AdvanceTime(elapsed, options_.timeout);
  const bool peer_died = rank_.AnotherHasDied();

  const absl::MutexLock lock(mutex_);
  if (!final_error_.ok()) {
    if (now > deadline_ || (disconnected_ && IsInterruption(final_error_))) _exit(exit_code_);
  } else if (now > deadline_) {
    SetFinalError(ErrorWithoutStore(), /*ours=*/true);
  } else if (handles_stop_signals_ && CaughtStopSignal() != 0) {
    ProposeError(CheckNotInterrupted());
  } else if (peer_died) {
    RequestRollCall("a process has died");
  } else if (overdue) {
    RequestRollCall(TimeoutCause(options_.timeout));
  }
}

void Watchdog::PollStore() {
  if (!store_) return;
  const absl::Status status = CatchExceptions([&] {
    SyncWithStore();
    return absl::OkStatus();
  });
  if (status.ok()) return;
  // Losing the store does not by itself end the job, which may be over or may never need the store
  // again.
  store_.reset();
  const absl::MutexLock lock(mutex_);
  disconnected_ = true;
  if (!proposed_error_.ok() || !roll_call_cause_.empty())
    SetFinalError(ErrorWithoutStore(), /*ours=*/true);
}

void Watchdog::SyncWithStore() {
  const auto [proposal, cause] = [&] {
    const absl::MutexLock lock(mutex_);
    return std::pair(proposed_error_, roll_call_cause_);
  }();
  if (!proposal.ok()) return PublishError(proposal);

  const std::string own = std::to_string(rendezvous_.shard.rank);
  if (!cause.empty() && !roll_call_start_ && SetOnce(*store_, kAlarm, own) == own)
    roll_call_start_ = Clock::now();
  if (!store_->check({kAlarm})) return;
  if (store_->check({kFinalError})) return PublishError(absl::AbortedError("too late"));
  if (!std::exchange(reported_, true)) {
    const std::string line = FormatReport(activity_.MakeReport(rendezvous_.shard.rank));
    store_->append(kReports, {line.begin(), line.end()});
  }
  // When a rank dies, mpirun sends the others SIGTERM, and SIGKILL a moment later.
  const auto answer_time = CaughtStopSignal() == SIGTERM ? 150ms : kAnswerTime;
  if (!roll_call_start_ ||
      Clock::now() < *roll_call_start_ + answer_time + PollInterval(rendezvous_.shard.world_size))
    return;
  const std::vector<RankReport> reports = ParseReports(store_->get_to_str(kReports));
  PublishError(MakeAbortError(DescribeFault(reports, rendezvous_.hosts), cause,
                              RanksAtFault(reports, rendezvous_.shard.world_size)));
}

// Makes `error` the job's final error, unless another rank has already published one, which is then
// adopted.
void Watchdog::PublishError(const absl::Status& error) {
  const std::string ours = Encode(rendezvous_.shard.rank, error);
  const std::string first = SetOnce(*store_, kFinalError, ours);
  {
    const absl::MutexLock lock(mutex_);
    SetFinalError(Decode(first), first == ours);
  }
  SetOnce(*store_, kAlarm, "ended");
  Disconnect();
}

// The rank that serves the store lingers briefly, until the other ranks have read the final error.
void Watchdog::Disconnect() {
  const auto sign_off = [&] {
    const bool serving = rendezvous_.leader_serves && rendezvous_.shard.rank == 0;
    const Clock::time_point limit = Clock::now() + 2s;
    for (int64_t left = store_->add(kDisconnectedCount, 1);
         serving && left < rendezvous_.shard.world_size && Clock::now() < limit;
         left = store_->add(kDisconnectedCount, 0)) {
      std::this_thread::sleep_for(10ms);
    }
    return absl::OkStatus();
  };
  if (store_) CatchExceptions(sign_off).IgnoreError();
  store_.reset();
  const absl::MutexLock lock(mutex_);
  disconnected_ = true;
}

}  // namespace trainmark
