#include "tools/trainmark/results/reference_points.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/results/likeness.h"
#include "tools/trainmark/results/log.h"

namespace trainmark::cli {
namespace {

// The epoch_num of the last evaluation, to the checker's three places. A failed run never
// converges.
double EpochsToConverge(const Run& run) {
  double epochs = INFINITY;
  for (const LogEvent& event : run.log.events) {
    const Json number = event.metadata.value("epoch_num", Json());
    if (run.failure.empty() && event.key == "eval_accuracy" && number.is_number()) {
      epochs = std::round(1000 * number.get<double>()) / 1000;
    }
  }
  return epochs;
}

}  // namespace

std::optional<double> ReferenceEpochs(std::string_view benchmark, double batch_size) {
  // From the newest ruleset of each benchmark in mlperf_logging 4.1.59. A mean leaves out the
  // fastest and the slowest run, and a point that is slower than the line between its neighbours is
  // left out.
  static const std::map<std::string_view, std::map<double, double>> all = {
      {"resnet", {{1632, 35}, {3264, 35.15384615}, {32768, 56}, {49152, 68}, {67840, 85.84615385}}},
      {"maskrcnn", {{8, 12.75}, {128, 14}, {272, 17.125}}},
      {"dlrm", {{32768, 1.75625}, {71680, 2}}},
      {"dlrm_dcnv2", {{32768, 0.7071428571}, {55296, 0.7614583333}, {160000, 0.9583333333}}},
  };
  const auto points = all.find(benchmark);
  if (points == all.end()) return std::nullopt;
  const auto above = points->second.lower_bound(batch_size);
  if (above == points->second.end()) return std::nullopt;
  if (above == points->second.begin()) return above->second;
  const auto below = std::prev(above);
  return std::lerp(below->second, above->second,
                   (batch_size - below->first) / (above->first - below->first));
}

double ScalingFactor(const Series& series) {
  const Log& log = Typical(series).log;
  const Json batch_size = log.Values().value("global_batch_size", Json());
  if (log.Text("submission_division") != "closed" || !batch_size.is_number() ||
      series.runs.size() < 3)
    return 1;
  std::vector<double> epochs(series.runs.size());
  std::ranges::transform(series.runs, epochs.begin(), EpochsToConverge);
  std::ranges::sort(epochs);
  const double mean =
      std::accumulate(epochs.begin() + 1, epochs.end() - 1, 0.0) / (epochs.size() - 2);
  const double reference = ReferenceEpochs(series.benchmark, batch_size).value_or(0);
  return mean > 0 && mean < reference ? reference / mean : 1;
}

}  // namespace trainmark::cli
