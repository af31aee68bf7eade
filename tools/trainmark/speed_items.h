// A workload against PyTorch. Its script in //tools/benchmarks prints the contestants' names for
// --list, and for --only=NAME one JSON object with samples_per_second. Our own start "trainmark".

#ifndef TRAINMARK_TOOLS_TRAINMARK_SPEED_ITEMS_H_
#define TRAINMARK_TOOLS_TRAINMARK_SPEED_ITEMS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/process.h"
#include "common/formats/json.h"
#include "tools/trainmark/check_item.h"

namespace trainmark::cli {

// `script` runs that script, with all its arguments but those two.
absl::StatusOr<std::vector<Item>> SpeedItems(const Command& script);

// {"fastest_peer": name, "all_peers_ran": bool, "ratios": {name: ours / theirs}}, over the items
// that have passed. Null until a peer has.
Json CompareSpeeds(std::span<const Item> items, std::span<const Result> results);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SPEED_ITEMS_H_
