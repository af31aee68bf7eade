// Finds a model's state dict in the pickle that torch.save writes. The pickle only describes the
// tensors. Their bytes are outside it, in storages.

#ifndef TRAINMARK_COMMON_FORMATS_STATE_DICT_H_
#define TRAINMARK_COMMON_FORMATS_STATE_DICT_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/pickle.h"

namespace trainmark {

// Identifies a storage. Both views point into the Pickle.
struct StorageRecord {
  std::string_view key;
  std::string_view type;  // Such as "torch.FloatStorage".
};

// The offset, shape and strides are in elements, and are never negative.
struct TensorRecord {
  StorageRecord storage;
  int64_t offset = 0;
  std::vector<int64_t> shape = {};
  std::vector<int64_t> strides = {};
};

struct StateDict {
  std::map<std::string, TensorRecord> tensors;
  // The keys that lead to the state dict, joined by slashes. Empty if it is the top-level dict.
  std::string place;
};

// Finds the state dict, which may be nested in other dicts: under a conventional key such as
// "state_dict" or "model", or else as the dict with the most tensors. Entries that are not tensors
// are omitted. If the top-level dict has tensors under the key `preferred`, only that entry is
// searched.
absl::StatusOr<StateDict> FindStateDict(const Pickle& pickle, std::string_view preferred = {});

// `value` must be of kind kPersistent.
StorageRecord DescribeStorage(const PickleValue& value);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_STATE_DICT_H_
