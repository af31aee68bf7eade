#include "common/train/probe/device_rates.h"

#include <algorithm>
#include <cmath>

#include "absl/functional/function_ref.h"
#include "common/device/device.h"

namespace trainmark {
namespace {

double BestSeconds(torch::Device device, const Drill& drill, absl::FunctionRef<void()> work) {
  constexpr int kRuns = 8;
  double best = INFINITY;
  for (int i = 0; i < kRuns; ++i) {
    best = std::min(
        best, MeasureSeconds(device, [&] { drill.DelayDevice(MeasureSeconds(device, work)); }));
  }
  return best;
}

// Data sheets give a GPU's rate in bf16, whatever the workload trains in.
double MatrixProductRate(const Runtime& runtime, const Drill& drill) {
  const torch::Device device = runtime.device;
  const int64_t side = device.is_cuda() ? 8192 : std::min(512 * runtime.threads, 2048);
  // A GPU needs some time at full load to settle at the clock that it can sustain.
  const int products = device.is_cuda() ? 32 : 1;
  // A matrix of zeros would draw less power, and so run unrealistically fast.
  const torch::Tensor matrix = torch::arange(side * side, device)
                                   .sin()
                                   .view({side, side})
                                   .to(device.is_cuda() ? torch::kBFloat16 : torch::kFloat);
  torch::Tensor product = torch::empty_like(matrix);
  return 2.0 * side * side * side * products / BestSeconds(device, drill, [&] {
           for (int i = 0; i < products; ++i) torch::mm_out(product, matrix, matrix.t());
         });
}

double CopyRate(const torch::Tensor& from, const torch::Tensor& to, torch::Device device,
                const Drill& drill) {
  return from.nbytes() / BestSeconds(device, drill, [&] { to.copy_(from, /*non_blocking=*/true); });
}

}  // namespace

Json MeasureDeviceRates(const Runtime& runtime, const Drill& drill) {
  const torch::Device device = runtime.device;
  Communicator& all = runtime.communicator;
  const Activity::Span span(all.activity(), "measuring the device", Activity::kOpenEnded);
  all.Barrier();
  Json rates = {{"matrix_product", MatrixProductRate(runtime, drill)}};
  // This is far more than the device's caches hold.
  const int64_t bytes = int64_t{device.is_cuda() ? 2048 : 128} << 20;
  const torch::Tensor source = torch::ones(bytes / sizeof(float), device);
  // A copy both reads and writes each byte.
  rates["memory"] = 2 * CopyRate(source, torch::empty_like(source), device, drill);
  if (!device.is_cuda()) return rates;

  // The ranks of a host take turns, because their cards may share a PCIe switch.
  const torch::Tensor part = source.chunk(8)[0];
  const torch::Tensor host = torch::zeros(part.sizes(), torch::TensorOptions().pinned_memory(true));
  const Shard local = all.rendezvous().local;
  const int64_t turns = all.Max({local.world_size})[0];
  for (int turn = 0; turn < turns; ++turn) {
    all.Barrier();
    if (turn != local.rank) continue;
    rates["host_to_device"] = CopyRate(host, part, device, drill);
    rates["device_to_host"] = CopyRate(part, host, device, drill);
  }
  return rates;
}

}  // namespace trainmark
