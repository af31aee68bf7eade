#include "tools/trainmark/results/reference_points.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/results/comparability.h"
#include "tools/trainmark/results/log.h"

namespace trainmark::cli {
namespace {

// Returns the samples or epochs before the last evaluation, rounded to three decimals as MLPerf's
// checker does, or infinity for a failed run.
double LengthToConverge(const Benchmark& benchmark, const Run& run) {
  const char* unit = benchmark.counts_samples ? "samples_count" : "epoch_num";
  double length = INFINITY;
  for (const LogEvent& event : run.log.events) {
    const Json number = event.metadata.value(unit, Json());
    if (run.failure.empty() && event.key == "eval_accuracy" && number.is_number()) {
      length = std::round(1000 * number.get<double>()) / 1000;
    }
  }
  return length;
}

// Interpolates between the points as MLPerf's checker does. Returns 0 for a batch size above the
// largest point.
double ReferenceLength(const std::map<double, double>& points, double batch_size) {
  const auto above = points.lower_bound(batch_size);
  if (above == points.end()) return 0;
  if (above == points.begin()) return above->second;
  const auto below = std::prev(above);
  return std::lerp(below->second, above->second,
                   (batch_size - below->first) / (above->first - below->first));
}

}  // namespace

double ScalingFactor(const Series& series) {
  const Log& log = RepresentativeRun(series).log;
  const Json batch_size = log.Values().value("global_batch_size", Json());
  if (series.official == nullptr || log.Text("submission_division") != "closed" ||
      !batch_size.is_number() || series.runs.size() < 3)
    return 1;
  std::vector<double> lengths(series.runs.size());
  std::ranges::transform(series.runs, lengths.begin(),
                         [&](const Run& run) { return LengthToConverge(*series.official, run); });
  std::ranges::sort(lengths);
  const double mean =
      std::accumulate(lengths.begin() + 1, lengths.end() - 1, 0.0) / (lengths.size() - 2);
  const double reference = ReferenceLength(series.official->reference_points, batch_size);
  return mean > 0 && mean < reference ? reference / mean : 1;
}

}  // namespace trainmark::cli
