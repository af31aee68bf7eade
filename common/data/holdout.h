// Divides a data set that comes without splits.

#ifndef TRAINMARK_COMMON_DATA_HOLDOUT_H_
#define TRAINMARK_COMMON_DATA_HOLDOUT_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace trainmark {

// Returns whether each sample is held out for validation. That is so if a hash of its name falls in
// the lowest `share` of all hashes. The choice therefore depends on no seed, and a sample stays on
// its side when others are added or removed. Roboflow's augmented copies of one photograph stay
// together.
//
// `groups` is empty, or has a number for each sample, such as its class. If this rule puts a whole
// group on one side, one of its samples is moved across, and a group of one sample trains. A
// `share` of 1 holds out everything.
std::vector<bool> ChooseHeldOut(std::span<const std::string> names, std::span<const int64_t> groups,
                                double share);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_HOLDOUT_H_
