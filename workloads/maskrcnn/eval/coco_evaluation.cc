#include "workloads/maskrcnn/eval/coco_evaluation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/parallel.h"

namespace trainmark::coco {
namespace {

constexpr int kMaxDetections = 100;
constexpr int kRecallSteps = 100;

struct MetricSpec {
  std::string_view name;
  bool precision;      // True for average precision, false for average recall.
  int area_range = 0;  // An index into kAreaRanges.
  int max_detections = kMaxDetections;
  // The metric is a mean over this range of IoU thresholds.
  int first_threshold = 0;
  int threshold_count = kThresholds;
};

constexpr std::array<MetricSpec, 12> kMetricSpecs = {{{"ap", true},
                                                      {"ap50", true, 0, kMaxDetections, 0, 1},
                                                      {"ap75", true, 0, kMaxDetections, 5, 1},
                                                      {"ap_small", true, 1},
                                                      {"ap_medium", true, 2},
                                                      {"ap_large", true, 3},
                                                      {"ar1", false, 0, 1},
                                                      {"ar10", false, 0, 10},
                                                      {"ar100", false},
                                                      {"ar_small", false, 1},
                                                      {"ar_medium", false, 2},
                                                      {"ar_large", false, 3}}};

// Splits `all` into groups of consecutive detections with an equal `key`.
template <typename Key>
std::vector<std::span<MatchedDetection>> Groups(std::span<MatchedDetection> all, Key key) {
  std::vector<std::span<MatchedDetection>> groups;
  for (size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < all.size() && key(*all[end].detection) == key(*all[first].detection)) ++end;
    groups.push_back(all.subspan(first, end - first));
  }
  return groups;
}

void SortByScore(std::span<MatchedDetection> detections) {
  std::ranges::stable_sort(detections, std::greater(), [](const MatchedDetection& matched) {
    return matched.detection->score;
  });
}

// Returns the precision at each true positive, in order of falling score.
std::vector<double> Precisions(std::span<const MatchedDetection> sorted, const MetricSpec& spec,
                               int threshold_index) {
  std::vector<double> precisions;
  int64_t false_positives = 0;
  for (const MatchedDetection& matched : sorted) {
    if (matched.rank >= spec.max_detections) continue;
    const MatchOutcome& outcome = matched.by_area_range[spec.area_range];
    false_positives += outcome.false_positives[threshold_index] ? 1 : 0;
    const double true_positives = precisions.size() + 1;
    if (outcome.true_positives[threshold_index]) {
      precisions.push_back(true_positives / (true_positives + false_positives));
    }
  }
  return precisions;
}

// The mean, over recalls of 0, 0.01, ..., 1, of the best precision at that recall or more.
double AveragePrecision(std::vector<double> precisions, int64_t objects) {
  for (size_t i = precisions.size(); i > 1; --i) {
    precisions[i - 2] = std::max(precisions[i - 2], precisions[i - 1]);
  }
  double sum = 0;
  size_t reached = 0;
  for (int step = 0; step <= kRecallSteps; ++step) {
    const double recall = step * (1.0 / kRecallSteps);
    while (reached < precisions.size() && (reached + 1.0) / objects < recall) ++reached;
    if (reached < precisions.size()) sum += precisions[reached];
  }
  return sum / (kRecallSteps + 1);
}

double ForCategory(std::span<const MatchedDetection> sorted, const MetricSpec& spec,
                   int64_t objects) {
  double sum = 0;
  for (int threshold_index = spec.first_threshold;
       threshold_index < spec.first_threshold + spec.threshold_count; ++threshold_index) {
    std::vector<double> precisions = Precisions(sorted, spec, threshold_index);
    const double recall = 1.0 * precisions.size() / objects;
    sum += spec.precision ? AveragePrecision(std::move(precisions), objects) : recall;
  }
  return sum / spec.threshold_count;
}

// Counts the objects that require a match, for each category and area range.
std::vector<std::array<int64_t, kAreaRanges.size()>> CountObjects(const Annotations& annotations) {
  std::vector<std::array<int64_t, kAreaRanges.size()>> counts(annotations.categories.size());
  for (const AnnotatedImage& image : annotations.images) {
    for (const Object& object : image.objects) {
      auto& own = counts[annotations.CategoryIndex({object.category_id}).value()];
      for (size_t area_range = 0; area_range < kAreaRanges.size(); ++area_range) {
        own[area_range] += kAreaRanges[area_range].RequiresMatch(object);
      }
    }
  }
  return counts;
}

// Matches all detections, and returns them sorted by category, image and rank.
std::vector<MatchedDetection> MatchAll(const Annotations& annotations, const Results& results,
                                       IouType iou_type, const std::stop_token& stop) {
  const auto group_key = [](const Detection& one) { return std::tuple(one.category, one.image); };
  std::vector<MatchedDetection> all;
  all.reserve(results.detections.size());
  for (const Detection& detection : results.detections) all.push_back({&detection});
  std::ranges::stable_sort(
      all, {}, [&](const MatchedDetection& matched) { return group_key(*matched.detection); });
  const std::vector<std::span<MatchedDetection>> groups = Groups(all, group_key);
  ParallelForChunks(groups.size(), 64, [&](int64_t begin, int64_t end) {
    for (const std::span<MatchedDetection> group : std::span(groups).subspan(begin, end - begin)) {
      if (stop.stop_requested()) return;
      SortByScore(group);
      for (size_t i = 0; i < group.size(); ++i) group[i].rank = i;
      MatchDetections(group.first(std::min<size_t>(group.size(), kMaxDetections)), annotations,
                      iou_type);
    }
  });
  return all;
}

}  // namespace

std::vector<std::string> MetricNames(IouType iou_type) {
  std::vector<std::string> names;
  names.reserve(kMetricSpecs.size());
  for (const MetricSpec& spec : kMetricSpecs) {
    names.push_back(absl::StrCat(iou_type == IouType::kBox ? "box_" : "mask_", spec.name));
  }
  return names;
}

std::map<std::string, double> Evaluate(const Annotations& annotations, const Results& results,
                                       IouType iou_type, const std::stop_token& stop) {
  std::vector<MatchedDetection> all = MatchAll(annotations, results, iou_type, stop);
  const auto counts = CountObjects(annotations);
  const auto groups = Groups(all, [](const Detection& one) { return one.category; });
  std::vector<std::array<double, kMetricSpecs.size()>> by_category(counts.size());
  ParallelFor(groups.size(), [&](int64_t group) {
    const int category = groups[group][0].detection->category;
    SortByScore(groups[group]);
    for (size_t i = 0; i < kMetricSpecs.size(); ++i) {
      const int64_t objects = counts[category][kMetricSpecs[i].area_range];
      if (objects > 0) {
        by_category[category][i] = ForCategory(groups[group], kMetricSpecs[i], objects);
      }
    }
  });

  const std::vector<std::string> names = MetricNames(iou_type);
  std::map<std::string, double> metrics;
  for (size_t i = 0; i < kMetricSpecs.size(); ++i) {
    double sum = 0;
    int present = 0;
    for (size_t category = 0; category < counts.size(); ++category) {
      sum += by_category[category][i];
      present += counts[category][kMetricSpecs[i].area_range] > 0 ? 1 : 0;
    }
    metrics[names[i]] = present > 0 ? sum / present : NAN;
  }
  return metrics;
}

}  // namespace trainmark::coco
