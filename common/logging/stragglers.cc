#include "common/logging/stragglers.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace trainmark {
namespace {

// Returns, for each value, the median of all the other values.
std::vector<double> MediansOfOthers(std::vector<double> values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const size_t others = sorted.size() - 1;
  for (double& value : values) {
    const auto at = [&](size_t place) { return sorted[place + (sorted[place] >= value)]; };
    value = (at((others - 1) / 2) + at(others / 2)) / 2;
  }
  return values;
}

template <typename Item, typename Function>
std::vector<double> Map(std::span<const Item> items, Function function) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), function);
  return values;
}

// Converts an excess to a log ratio, so that half the peers' speed and twice their speed cancel
// out.
double LogRatio(double excess) {
  constexpr double kLeastExcess = -0.9;
  return std::log1p(std::max(excess, kLeastExcess));
}

double StandardError(std::span<const double> excess) {
  const std::vector<double> values = Map(excess, LogRatio);
  const double mean = std::reduce(values.begin(), values.end()) / values.size();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (values.size() - 1) / values.size());
}

}  // namespace

StepSplit MedianSplit(std::span<const StepSplit> rounds) {
  return {Median(Map(rounds, &StepSplit::input)), Median(Map(rounds, &StepSplit::compute)),
          Median(Map(rounds, &StepSplit::collectives))};
}

std::vector<std::vector<double>> ExcessOverPeers(std::span<const Rounds> ranks,
                                                 double StepSplit::* part) {
  std::vector<std::vector<double>> excess(ranks.size());
  for (size_t round = 0; round < ranks[0].size(); ++round) {
    const auto of_peers = [&](auto time) {
      return MediansOfOthers(
          Map(ranks, [&](const Rounds& rank) { return std::invoke(time, rank[round]); }));
    };
    const std::vector<double> usual = of_peers(part);
    const std::vector<double> local = of_peers(&StepSplit::local);
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      const double more = ranks[rank][round].*part - usual[rank];
      excess[rank].push_back(local[rank] > 0 ? more / local[rank] : 0);
    }
  }
  return excess;
}

double MedianStandardError(std::span<const std::vector<double>> excess) {
  return Median(Map(excess, StandardError));
}

// The means are geometric. With arithmetic means, noise would make each of two ranks look slower
// than the other.
Lag Lag::Of(std::span<const double> excess) {
  constexpr size_t kGroups = 5;
  const size_t count = std::min(kGroups, excess.size());
  Lag lag;
  for (size_t i = 0; i < count; ++i) {
    const size_t first = excess.size() * i / count;
    const size_t end = excess.size() * (i + 1) / count;
    double sum = 0;
    for (size_t round = first; round < end; ++round) sum += LogRatio(excess[round]);
    lag.group_excess.push_back(std::expm1(sum / (end - first)));
  }
  return lag;
}

bool Lag::IsPersistent(double tolerance) const {
  const auto keeps_up = [&](double excess) { return excess <= tolerance / 2; };
  return typical() > tolerance && std::ranges::count_if(group_excess, keeps_up) <= 1;
}

}  // namespace trainmark
