#include "common/nn/initialize.h"

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"
#include "common/base/random.h"

namespace trainmark {
namespace {

template <typename Draw>
void Fill(const torch::Tensor& rows, uint64_t seed, std::string_view name, int64_t first_row,
          Draw draw) {
  const RandomKey key(seed, absl::StrCat("initialize ", name));
  // Fill in chunks, because an embedding table may take up most of the memory.
  for (const torch::Tensor& part : rows.detach().split(1 << 14)) {
    const torch::Tensor values = torch::empty(part.sizes());
    auto* data = values.data_ptr<float>();
    ParallelForChunks(values.size(0), 16, [&](int64_t begin, int64_t end) {
      const int64_t row_size = values.numel() / values.size(0);
      for (int64_t row = begin; row < end; ++row) {
        RandomStream random(key, 0, first_row + row);
        for (int64_t i = 0; i < row_size; ++i) data[row * row_size + i] = draw(random);
      }
    });
    part.copy_(values);
    first_row += part.size(0);
  }
}

}  // namespace

void FillNormal(const torch::Tensor& rows, double deviation, uint64_t seed, std::string_view name,
                int64_t first_row) {
  Fill(rows, seed, name, first_row,
       [&](RandomStream& random) { return deviation * random.Normal(); });
}

void FillUniform(const torch::Tensor& rows, double bound, uint64_t seed, std::string_view name,
                 int64_t first_row) {
  Fill(rows, seed, name, first_row,
       [&](RandomStream& random) { return random.Uniform(-bound, bound); });
}

}  // namespace trainmark
