#include "common/testing/fuzzing.h"
#include "workloads/dlrm/data/npy.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const auto check = [&](const dlrm::NpyArray& array) {
    CheckLiesWithin(array.bytes, input);
    size_t bytes = array.type[2] - '0';
    for (const int64_t side : array.shape) bytes *= side;
    ABSL_CHECK_EQ(bytes, array.bytes.size());
  };
  if (const auto array = dlrm::ParseNpy(input); Accepted(array.status())) check(*array);
  if (const auto arrays = dlrm::ParseNpz(input); Accepted(arrays.status())) {
    for (const auto& [name, array] : *arrays) check(array);
  }
}

}  // namespace trainmark
