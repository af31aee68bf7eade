#include "common/kernels/dropout/dropout.h"

#include <cstdint>

#include "common/device/fast_path.h"
#include "common/kernels/dropout/cpu.h"
#include "common/kernels/dropout/gpu.h"
#include "common/kernels/dropout/pass.h"
#include "common/kernels/launch.h"

namespace trainmark {
namespace {

const FastPath kDropout({.name = "dropout", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

}  // namespace

torch::Tensor KeyedDropout(const torch::Tensor& x, const torch::Tensor& keys, uint32_t salt,
                           double probability) {
  TORCH_CHECK(keys.is_contiguous() && keys.numel() == x.size(0));
  if (!KernelsTakeRows(x.device(), x.scalar_type(), x.size(1))) {
    return KeyedDropoutReference(x, keys, salt, probability);
  }
  kDropout.Qualify({x}, [&](const Tensors& copies) -> Tensors {
    return {KeyedDropout(copies[0], keys, salt, probability)};
  });
  if (!kDropout.IsOn(x.device())) return KeyedDropoutReference(x, keys, salt, probability);

  const torch::Tensor input = x.contiguous();
  torch::Tensor output = torch::empty_like(input);
  const DropoutPass pass = {.rows = x.size(0),
                            .width = static_cast<int>(x.size(1)),
                            .salt = salt,
                            .threshold = static_cast<uint32_t>(probability * 0x1p32),
                            .factor = static_cast<float>(1 / (1 - probability)),
                            .keys = DataAs<int64_t>(keys),
                            .input = input.const_data_ptr(),
                            .output = output.data_ptr()};
  if (ActsAsGpu(x.device())) {
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      LaunchThreads(x.device(), x.numel() / gpu::kPackSize, gpu::DropValues<T>{pass},
                    {keys, input, output});
    });
  } else {
    cpu::Dropout(pass, x.scalar_type() == torch::kBFloat16);
  }
  return output;
}

}  // namespace trainmark
