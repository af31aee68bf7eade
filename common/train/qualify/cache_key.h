// The keys under which qualification verdicts are cached.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_CACHE_KEY_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_CACHE_KEY_H_

#include <string>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "common/train/qualify/trial_process.h"
#include "common/train/run/request.h"

namespace trainmark::qualify {

// Returns a unique id for the GPU. An emulated GPU is identified by its host and local rank.
std::string IdentityOfCard(torch::Device device, int local_rank);

// Returns a key that identifies the card, its driver, the library versions and this executable.
absl::StatusOr<Json> KeyOfCardAndBuild(const Request& request, torch::Device device,
                                       const std::string& card);

// Returns a key with everything that a trial's verdict depends on: KeyOfCardAndBuild, and the
// settings that affect which operators a step calls. Settings that only scale values, such as a
// learning rate or a weight decay, are left out, so that a sweep over them qualifies only once.
absl::StatusOr<Json> CacheKey(const Request& request, const TrialSpec& spec,
                              const std::string& card);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_CACHE_KEY_H_
