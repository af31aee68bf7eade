#include <cstdint>

#include "common/kernels/dropout/dropout.h"
#include "common/kernels/dropout/pass.h"

namespace trainmark {
namespace {

// MixBits of the low 32 bits of each int64.
torch::Tensor Mixed(const torch::Tensor& values) {
  constexpr int64_t kLowBits = 0xFFFFFFFF;
  const auto fold = [](const torch::Tensor& bits, int shift) {
    const torch::Tensor low = bits.bitwise_and(kLowBits);
    return low.bitwise_xor(low.bitwise_right_shift(shift));
  };
  return fold(fold(fold(values, 16) * int64_t{kFirstMultiplier}, 15) * int64_t{kSecondMultiplier},
              15);
}

}  // namespace

torch::Tensor DropoutKeys(const torch::Tensor& seed, const torch::Tensor& step,
                          const torch::Tensor& samples, int64_t length) {
  torch::Tensor key = Mixed(seed.bitwise_right_shift(32));
  for (const torch::Tensor& part :
       {seed, step, samples.unsqueeze(1), torch::arange(length, samples.options())}) {
    key = Mixed(key.bitwise_xor(part));
  }
  return key.flatten();
}

torch::Tensor KeyedDropoutReference(const torch::Tensor& x, const torch::Tensor& keys,
                                    uint32_t salt, double probability) {
  const torch::Tensor draws = Mixed(Mixed(keys.bitwise_xor(int64_t{salt})).unsqueeze(1) +
                                    torch::arange(x.size(1), keys.options()));
  const torch::Tensor kept = draws.ge(static_cast<int64_t>(probability * 0x1p32));
  return (x.detach() * (kept.to(torch::kFloat) * (1 / (1 - probability)))).to(x.dtype());
}

}  // namespace trainmark
