#include "common/train/qualify/consensus.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/distributed/watchdog/roll_call.h"

namespace trainmark::qualify {

Consensus::Consensus(std::span<const Verdict> verdicts)
    : ranks(verdicts.size()), passed(verdicts[0].passed) {
  std::ranges::sort(passed);
  for (int rank = 0; rank < ranks; ++rank) {
    std::erase_if(passed, [&](const std::string& path) {
      return std::ranges::count(verdicts[rank].passed, path) == 0;
    });
    for (const Rejection& rejection : verdicts[rank].rejected) {
      auto same = std::ranges::find_if(rejections, [&](const RejectionByRanks& known) {
        return known.rejection.path == rejection.path && known.rejection.cause == rejection.cause;
      });
      if (same == rejections.end()) same = rejections.insert(same, {rejection, {}});
      same->ranks.push_back(rank);
    }
  }
}

std::vector<std::string> Consensus::Describe() const {
  std::vector<std::string> lines;
  for (const auto& [rejection, rejecting_ranks] : rejections) {
    const bool only_some = std::ssize(rejecting_ranks) < ranks;
    const char* fault = rejection.cause == "wrong"   ? "gave wrong results"
                        : rejection.cause == "crash" ? "crashed"
                        : rejection.cause == "hang"  ? "hung"
                                                     : "was slower";
    lines.push_back(absl::StrFormat(
        "warning: %s %s%s: %s%s",
        rejection.path == kReferences
            ? "no fast path could qualify, since the references"
            : absl::StrCat("the fast path ", rejection.path, " is off, since it"),
        fault, only_some ? " on " + ListRanks(rejecting_ranks) : "", rejection.evidence,
        only_some && rejection.cause != "slower"
            ? "; the other ranks differ, so try the hardware with `trainmark accept`"
            : ""));
  }
  return lines;
}

Json Consensus::RejectedAsJson() const {
  Json json = Json::array();
  for (const auto& [rejection, rejecting_ranks] : rejections)
    json.emplace_back(rejection)["ranks"] = rejecting_ranks;
  return json;
}

}  // namespace trainmark::qualify
