#include "common/train/commands/utilisation.h"

#include <algorithm>
#include <optional>

#include "ATen/Parallel.h"
#include "absl/strings/str_format.h"
#include "common/device/precision.h"
#include "common/device/stopwatch.h"

namespace trainmark {
namespace {

// Returns the FLOP/s of the fastest of a few large matrix products.
double MatrixProductRate(Precision::Value precision, torch::Device device) {
  // Large enough to occupy the device, and small enough not to delay a short run.
  const int64_t side = device.is_cuda() ? 8192 : std::min(512 * at::get_num_threads(), 2048);
  const torch::Dtype type = ActivationType(precision);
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

double TokensPerSample(const Request& request, const Data& data) {
  if (data.mean_sample) return data.mean_sample->tokens;
  const auto& tokens = request.definition.measurement.tokens_per_sample;
  return tokens ? tokens(request.config) : 0;
}

Json ReportUtilisation(const Request& request, const Runtime& runtime, const Data& data,
                       double samples_per_second) {
  const int ranks = runtime.communicator.shard().world_size;
  Json fields = Json::object();
  if (const double tokens = TokensPerSample(request, data) * samples_per_second; tokens > 0) {
    runtime.journal.Say(
        absl::StrFormat("%.0f tokens/s in training, %.0f on each device", tokens, tokens / ranks));
    fields["tokens_per_second"] = tokens;
  }
  const auto& flops_per_sample = request.definition.measurement.flops_per_sample;
  if (!flops_per_sample) return fields;
  const double flops =
      data.mean_sample ? data.mean_sample->flops : flops_per_sample(request.config);
  const double rate = flops * samples_per_second / ranks;
  const BenchConfig& bench = runtime.config.bench();
  const double peak = bench.has_peak_tflops()
                          ? bench.peak_tflops() * 1e12
                          : MatrixProductRate(runtime.precision, runtime.device);
  runtime.journal.Say(absl::StrFormat(
      "model FLOP utilisation %.1f%%: %.4g TFLOP/s on each device, of %s %.4g", 100 * rate / peak,
      rate / 1e12, bench.has_peak_tflops() ? "a peak of" : "a matrix product's", peak / 1e12));
  fields.update({{"model_flops_per_second", rate},
                 {"peak_flops_per_second", peak},
                 {"flop_utilisation", rate / peak}});
  return fields;
}

}  // namespace trainmark
