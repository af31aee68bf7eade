// NumPy arrays within a pickle.

#ifndef TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_
#define TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/pickle.h"

namespace trainmark {

template <typename Number>
struct NumberArray {
  std::vector<int64_t> shape;
  std::vector<Number> values;  // In row-major order.
};

using FloatArray = NumberArray<float>;

// Both take what Python 2 and 3 write of little-endian floats or signed integers of 32 or 64 bits,
// and of objects that are such numbers; only a matrix may be column-major. A list of numbers, or of
// rows of them, counts as an array.
absl::StatusOr<FloatArray> ReadFloatArray(const PickleValue& value);
absl::StatusOr<NumberArray<double>> ReadDoubleArray(const PickleValue& value);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_
