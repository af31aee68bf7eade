#include "common/formats/pickle.h"
#include "common/formats/pickled_array.h"
#include "common/formats/state_dict.h"
#include "common/testing/fuzzing.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const absl::StatusOr<Pickle> pickle = Pickle::Take(input);
  if (!Accepted(pickle.status())) return;
  Accepted(FindStateDict(*pickle, "ema").status());
  for (const PickleValue& value : pickle->values()) {
    const absl::StatusOr<FloatArray> array = ReadFloatArray(value);
    if (!Accepted(array.status())) continue;
    size_t size = 1;
    for (const int64_t side : array->shape) size *= side;
    ABSL_CHECK_EQ(size, array->values.size());
  }
}

}  // namespace trainmark
