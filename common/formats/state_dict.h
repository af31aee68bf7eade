// What torch.save's pickle says about a model's tensors. Their bytes lie outside it, in storages.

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

// It points into the pickle.
struct StorageRecord {
  std::string_view key;
  std::string_view type;  // Such as "torch.FloatStorage".
};

// Counts are in elements, and none is negative.
struct TensorRecord {
  StorageRecord storage;
  int64_t offset = 0;
  std::vector<int64_t> shape = {};
  std::vector<int64_t> strides = {};
};

struct StateDict {
  std::map<std::string, TensorRecord> tensors;
  std::string place;  // The keys that lead to it, joined by slashes. Empty if it is the whole file.
};

// Finds the model within wrapping dicts: under a usual key such as "state_dict" or "model", or else
// as the dict with the most tensors. What is no tensor is left out. If the file is a dict with the
// key `preferred`, only that entry counts.
absl::StatusOr<StateDict> FindStateDict(const Pickle& pickle, std::string_view preferred = {});

// `value` is one of kind kPersistent.
StorageRecord DescribeStorage(const PickleValue& value);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_STATE_DICT_H_
