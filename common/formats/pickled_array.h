// Reads NumPy arrays from a parsed pickle.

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

// Both accept arrays pickled by Python 2 or 3 whose elements are little-endian floats or signed
// integers of 32 or 64 bits, or Python objects that are such numbers. Only a matrix may be
// column-major. A list of numbers, or a list of rows of numbers, is also accepted as an array.
absl::StatusOr<FloatArray> ReadFloatArray(const PickleValue& value);
absl::StatusOr<NumberArray<double>> ReadDoubleArray(const PickleValue& value);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_PICKLED_ARRAY_H_
