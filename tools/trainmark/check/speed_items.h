// The items of `trainmark check --speed`, which times a workload against PyTorch.
//
// Each workload has a script in //tools/benchmarks. With --list it prints the names of the
// implementations that it can time, and with --only=NAME it times one and prints a JSON object with
// samples_per_second. Names that start with "trainmark" are ours, and the rest are peers.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_SPEED_ITEMS_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_SPEED_ITEMS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/process.h"
#include "common/formats/json.h"
#include "tools/trainmark/check/item.h"

namespace trainmark::cli {

// Returns an item for each implementation. `script` is the command that runs the script, with all
// its arguments except --list and --only.
absl::StatusOr<std::vector<Item>> SpeedItems(const Command& script);

// Compares the items that have passed. Returns null until a peer has passed, and then
//   {"fastest_peer": name, "all_peers_ran": bool, "ratios": {name: our speed / its speed}}
Json CompareSpeeds(std::span<const Item> items, std::span<const Result> results);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_SPEED_ITEMS_H_
