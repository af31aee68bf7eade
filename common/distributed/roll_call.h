// When a job stalls, each rank that can reports where it is. This tells from that who is at fault.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_ROLL_CALL_H_
#define TRAINMARK_COMMON_DISTRIBUTED_ROLL_CALL_H_

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trainmark {

struct Report {
  int rank = 0;
  int64_t step = 0;
  int64_t collectives = 0;  // How many it has entered. All ranks enter the same ones.
  std::string work;         // Such as "waiting for input". It may be empty.
  std::string collective;   // The one that it waits in, if any.
};

// A line each, so that reports can be appended to each other.
std::string ToLine(const Report& report);
std::vector<Report> ParseReports(std::string_view lines);

// Those that did not report, or else those furthest behind that wait for no other rank.
std::vector<int> RanksAtFault(std::span<const Report> reports, int ranks);

// Names them with their hosts, and the step and collective that they held up. `hosts` has one for
// each rank.
std::string NameTheFault(std::vector<Report> reports, std::span<const std::string> hosts);

// The same for a rank that cannot reach the store. `server` is rank 0's host if that serves it.
std::string NameLostStore(const Report& own, std::string_view server);

// Why a roll was called: the timeout has passed, or the gist of what a backend threw.
std::string TimeoutCause(std::chrono::milliseconds timeout);
std::string ShortCause(std::string_view error, std::chrono::milliseconds timeout);

// "rank 3" or "ranks 3, 4, 9", with their hosts if those are given. A long list is cut short.
std::string ListRanks(std::span<const int> ranks, std::span<const std::string> hosts = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_ROLL_CALL_H_
