#include "common/train/commands/utilisation.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_format.h"
#include "common/device/stopwatch.h"

namespace trainmark {
namespace {

// Returns the FLOP/s of the fastest of a few large matrix products.
double MatrixProductRate(Precision::Value precision, torch::Device device) {
  const int64_t side = device.is_cuda() ? 8192 : 2048;
  const torch::Dtype type = precision == Precision::bf16   ? torch::kBFloat16
                            : precision == Precision::fp16 ? torch::kHalf
                                                           : torch::kFloat;
  // A matrix of zeros would draw less power, and so run unrealistically fast.
  const torch::Tensor matrix = torch::arange(side * side, device).sin().view({side, side}).to(type);
  Stopwatch stopwatch(device);
  for (int i = 0; i < 5; ++i) {
    torch::linear(matrix, matrix);
    stopwatch.Lap();
  }
  return 2.0 * side * side * side / std::ranges::min(stopwatch.Seconds());
}

}  // namespace

Json ReportUtilisation(const Runtime& runtime, double flops_per_sample, double samples_per_second) {
  const double rate =
      flops_per_sample * samples_per_second / runtime.communicator.shard().world_size;
  const BenchConfig& bench = runtime.config.bench();
  const double peak = bench.has_peak_tflops()
                          ? bench.peak_tflops() * 1e12
                          : MatrixProductRate(runtime.precision, runtime.device);
  runtime.journal.Say(absl::StrFormat(
      "model FLOP utilisation %.1f%%: %.4g TFLOP/s on each device, of %s %.4g", 100 * rate / peak,
      rate / 1e12, bench.has_peak_tflops() ? "a peak of" : "a matrix product's", peak / 1e12));
  return {{"model_flops_per_second", rate},
          {"peak_flops_per_second", peak},
          {"flop_utilisation", rate / peak}};
}

}  // namespace trainmark
