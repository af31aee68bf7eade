#include "common/nn/initialize.h"

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"
#include "common/base/random.h"

namespace trainmark {

void FillNormal(const torch::Tensor& parameter, double deviation, uint64_t seed,
                std::string_view name) {
  const RandomKey key(seed, absl::StrCat("initialize ", name));
  const torch::Tensor values = torch::empty(parameter.sizes());
  auto* data = values.data_ptr<float>();
  const int64_t row_size = values.numel() / values.size(0);
  ParallelFor(values.size(0), [&](int64_t row) {
    RandomStream random(key, 0, row);
    for (int64_t i = 0; i < row_size; ++i) data[row * row_size + i] = deviation * random.Normal();
  });
  parameter.detach().copy_(values);
}

}  // namespace trainmark
