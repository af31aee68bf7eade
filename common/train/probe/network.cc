#include "common/train/probe/network.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/device/cuda.h"
#include "common/distributed/collectives/bandwidth.h"
#include "common/health/link_schedule.h"

namespace trainmark {
namespace {

// A link is measured again if it has less than this share of the upper quartile's rate.
constexpr double kSuspectShare = 0.8;
constexpr int kMaxRepeatedRounds = 8;

struct LinkResult {
  double bytes_per_second = 0;
  int64_t wrong = 0;
};
using LinkResults = std::map<RankPair, LinkResult>;

// Collective. Adds the results of all pairs in `rounds` to `results`, on every rank.
void RunLinkRounds(std::span<const LinkRound> rounds, const std::string& name,
                   const Runtime& runtime, Drill& drill, LinkResults& results) {
  Communicator& all = runtime.communicator;
  const int rank = all.shard().rank;
  const int64_t bytes = int64_t{runtime.device.is_cpu() ? 4 : 256} << 20;
  std::vector<int64_t> rows;
  for (size_t round = 0; round < rounds.size(); ++round) {
    all.Barrier();
    for (const auto& [a, b] : rounds[round]) {
      if (a != rank && b != rank) continue;
      const auto pair = all.Subgroup(absl::StrCat(name, round), {a, b});
      const Transfer link =
          MeasureLink(*pair, runtime.device, bytes, drill.FaultOfLinkTo(a + b - rank));
      if (a == rank) rows.insert(rows.end(), {a, b, std::llround(link.bus_bandwidth), link.wrong});
    }
  }
  const torch::Tensor table = all.GatherRows(torch::tensor(rows, torch::kLong).view({-1, 4}));
  const auto cells = table.accessor<int64_t, 2>();
  for (int64_t i = 0; i < cells.size(0); ++i) {
    LinkResult& result = results[{cells[i][0], cells[i][1]}];
    result.bytes_per_second = std::max<double>(result.bytes_per_second, cells[i][2]);
    result.wrong += cells[i][3];
  }
}

// Returns the suspect links, slowest first. Links within hosts and between hosts are compared
// separately.
std::vector<RankPair> SuspectLinks(const LinkResults& results, std::span<const std::string> hosts) {
  std::map<bool, std::vector<std::pair<double, RankPair>>> by_kind;
  for (const auto& [pair, result] : results)
    by_kind[hosts[pair.first] == hosts[pair.second]].emplace_back(result.bytes_per_second, pair);
  std::vector<RankPair> suspects;
  for (auto& [is_within_host, links] : by_kind) {
    std::ranges::sort(links);
    const double good_rate = links[3 * links.size() / 4].first;
    for (const auto& [rate, pair] : links) {
      if (rate < kSuspectShare * good_rate) suspects.push_back(pair);
    }
  }
  return suspects;
}

}  // namespace

Json SweepCollectives(const Runtime& runtime) {
  const int64_t max_bytes = int64_t{runtime.device.is_cpu() ? 16 : 256} << 20;
  Json fields;
  for (const Collective collective : kCollectives) {
    const char* name = CollectiveName(collective);
    for (const Transfer& transfer :
         SweepSizes(collective, runtime.communicator, runtime.device, max_bytes)) {
      fields["sweep"][name].push_back(
          {transfer.bytes, transfer.seconds, transfer.bus_bandwidth, transfer.wrong});
      fields["bandwidth"][name] = transfer.bus_bandwidth;
    }
  }
  return fields;
}

Json TestLinks(const Runtime& runtime, Drill& drill) {
  const std::vector<std::string>& hosts = runtime.communicator.rendezvous().hosts;
  // NCCL allocates each pair's buffers itself, and not from the memory that LibTorch has cached.
  if (runtime.device.is_cuda()) cuda::ReleaseCachedMemory();
  LinkResults results;
  RunLinkRounds(ScheduleLinks(hosts, runtime.config.probe().link_rounds()), "link", runtime, drill,
                results);
  for (const char* name : {"second_try", "third_try"}) {
    const std::vector<LinkRound> again =
        PackIntoRounds(SuspectLinks(results, hosts), kMaxRepeatedRounds / 2);
    if (!again.empty()) RunLinkRounds(again, name, runtime, drill, results);
  }
  Json links = Json::array();
  for (const auto& [pair, result] : results)
    links.push_back({pair.first, pair.second, result.bytes_per_second, result.wrong});
  return {{"links", links}};
}

}  // namespace trainmark
