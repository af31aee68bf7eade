// The roll call: when a job stalls, each rank that still responds reports what it is doing. These
// functions work out from the reports which ranks are at fault, and write the error message.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_ROLL_CALL_H_
#define TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_ROLL_CALL_H_

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trainmark {

struct RankReport {
  int rank = 0;
  int64_t step = 0;
  // How many collectives the rank has entered. All ranks enter the same ones.
  int64_t collectives = 0;
  std::string work;        // Such as "waiting for input". May be empty.
  std::string collective;  // The collective that the rank is waiting in, if any.
};

// Each report is one line, so that ranks can append their reports to one key of the store.
std::string FormatReport(const RankReport& report);
std::vector<RankReport> ParseReports(std::string_view lines);

// Returns the ranks that did not report. If all reported, returns the ranks that are furthest
// behind and are not waiting in a collective. The result is empty if no rank stands out.
std::vector<int> RanksAtFault(std::span<const RankReport> reports, int ranks);

// Returns a message that names the ranks at fault, their hosts, and the step and collective that
// they held up. `hosts` is indexed by rank.
std::string DescribeFault(std::vector<RankReport> reports, std::span<const std::string> hosts);

// Returns the message of a rank that cannot reach the store. `server` is rank 0's host if rank 0
// serves the store, and is empty otherwise.
std::string DescribeLostStore(const RankReport& own, std::string_view server);

// These describe what triggered a roll call. TimeoutCause names the timeout, and ShortCause reduces
// a backend's exception message to its gist.
std::string TimeoutCause(std::chrono::milliseconds timeout);
std::string ShortCause(std::string_view error, std::chrono::milliseconds timeout);

// Returns "rank 3" or "ranks 3, 4, 9", with their hosts if `hosts` is given. A long list is
// truncated.
std::string ListRanks(std::span<const int> ranks, std::span<const std::string> hosts = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_ROLL_CALL_H_
