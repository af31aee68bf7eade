// NumPy arrays within a pickle.

#ifndef TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_
#define TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/pickle.h"

namespace trainmark {

struct FloatArray {
  std::vector<int64_t> shape;
  std::vector<float> values;  // In row-major order.
};

// Takes little-endian, row-major float32 or float64, as Python 2 and 3 write it.
absl::StatusOr<FloatArray> ReadFloatArray(const PickleValue& value);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_
