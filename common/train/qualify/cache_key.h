#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_CACHE_KEY_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_CACHE_KEY_H_

#include <string>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "common/train/job.h"
#include "common/train/qualify/trial_process.h"

namespace trainmark::qualify {

// Tells one card from all others. An emulated one is a place among the ranks of a host.
std::string IdentityOfCard(torch::Device device, int local_rank);

// The card and its driver, the libraries, and this very program.
absl::StatusOr<Json> KeyOfCardAndBuild(const Request& request, torch::Device device,
                                       const std::string& card);

// All that the verdict of a trial depends on: the above, and the settings that shape a step. Those
// that only scale numbers, such as a learning rate or a weight decay, are left out, so that a sweep
// over them qualifies once.
absl::StatusOr<Json> CacheKey(const Request& request, const TrialOrders& orders,
                              const std::string& card);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_CACHE_KEY_H_
