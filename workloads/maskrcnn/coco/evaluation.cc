#include "workloads/maskrcnn/coco/evaluation.h"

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

constexpr int kMostDetections = 100;
constexpr int kRecallSteps = 100;

struct Figure {
  std::string_view name;
  bool precision;  // Or else recall.
  int size = 0;    // In kSizes.
  int most_detections = kMostDetections;
  // It is a mean over these thresholds.
  int first_level = 0;
  int levels = kThresholds;
};

constexpr std::array<Figure, 12> kFigures = {{{"ap", true},
                                              {"ap50", true, 0, kMostDetections, 0, 1},
                                              {"ap75", true, 0, kMostDetections, 5, 1},
                                              {"ap_small", true, 1},
                                              {"ap_medium", true, 2},
                                              {"ap_large", true, 3},
                                              {"ar1", false, 0, 1},
                                              {"ar10", false, 0, 10},
                                              {"ar100", false},
                                              {"ar_small", false, 1},
                                              {"ar_medium", false, 2},
                                              {"ar_large", false, 3}}};

// Cuts `all` wherever `key` changes.
template <typename Key>
std::vector<std::span<Judged>> Groups(std::span<Judged> all, Key key) {
  std::vector<std::span<Judged>> groups;
  for (size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < all.size() && key(*all[end].detection) == key(*all[first].detection)) ++end;
    groups.push_back(all.subspan(first, end - first));
  }
  return groups;
}

void SortByScore(std::span<Judged> detections) {
  std::ranges::stable_sort(detections, std::greater(),
                           [](const Judged& judged) { return judged.detection->score; });
}

// The precision on reaching each right detection, going down the scores.
std::vector<double> Precisions(std::span<const Judged> sorted, const Figure& figure, int level) {
  std::vector<double> precisions;
  int64_t wrong = 0;
  for (const Judged& judged : sorted) {
    if (judged.rank >= figure.most_detections) continue;
    const Verdict& verdict = judged.by_size[figure.size];
    wrong += verdict.wrong[level] ? 1 : 0;
    const double right = precisions.size() + 1;
    if (verdict.right[level]) precisions.push_back(right / (right + wrong));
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

double ForCategory(std::span<const Judged> sorted, const Figure& figure, int64_t objects) {
  double sum = 0;
  for (int level = figure.first_level; level < figure.first_level + figure.levels; ++level) {
    std::vector<double> precisions = Precisions(sorted, figure, level);
    const double recall = 1.0 * precisions.size() / objects;
    sum += figure.precision ? AveragePrecision(std::move(precisions), objects) : recall;
  }
  return sum / figure.levels;
}

// For each category, the objects that count at each size.
std::vector<std::array<int64_t, kSizes.size()>> CountObjects(const Annotations& annotations) {
  std::vector<std::array<int64_t, kSizes.size()>> counts(annotations.categories.size());
  for (const AnnotatedImage& image : annotations.images) {
    for (const Object& object : image.objects) {
      auto& own = counts[annotations.CategoryIndex(object.category_id).value()];
      for (size_t size = 0; size < kSizes.size(); ++size) own[size] += kSizes[size].Counts(object);
    }
  }
  return counts;
}

// Returns them in order of category, image and rank.
std::vector<Judged> JudgeAll(const Annotations& annotations, const Results& results, Shape shape,
                             const std::stop_token& stop) {
  const auto place = [](const Detection& one) { return std::tuple(one.category, one.image); };
  std::vector<Judged> all;
  all.reserve(results.detections.size());
  for (const Detection& detection : results.detections) all.push_back({&detection});
  std::ranges::stable_sort(all, {}, [&](const Judged& judged) { return place(*judged.detection); });
  const std::vector<std::span<Judged>> groups = Groups(all, place);
  ParallelForChunks(groups.size(), 64, [&](int64_t begin, int64_t end) {
    for (const std::span<Judged> group : std::span(groups).subspan(begin, end - begin)) {
      if (stop.stop_requested()) return;
      SortByScore(group);
      for (size_t i = 0; i < group.size(); ++i) group[i].rank = i;
      Judge(group.first(std::min<size_t>(group.size(), kMostDetections)), annotations, shape);
    }
  });
  return all;
}

}  // namespace

std::vector<std::string> FigureNames(Shape shape) {
  std::vector<std::string> names;
  names.reserve(kFigures.size());
  for (const Figure& figure : kFigures) {
    names.push_back(absl::StrCat(shape == Shape::kBox ? "box_" : "mask_", figure.name));
  }
  return names;
}

std::map<std::string, double> Evaluate(const Annotations& annotations, const Results& results,
                                       Shape shape, const std::stop_token& stop) {
  std::vector<Judged> all = JudgeAll(annotations, results, shape, stop);
  const auto counts = CountObjects(annotations);
  const auto groups = Groups(all, [](const Detection& one) { return one.category; });
  std::vector<std::array<double, kFigures.size()>> by_category(counts.size());
  ParallelFor(groups.size(), [&](int64_t group) {
    const int category = groups[group][0].detection->category;
    SortByScore(groups[group]);
    for (size_t i = 0; i < kFigures.size(); ++i) {
      const int64_t objects = counts[category][kFigures[i].size];
      if (objects > 0) by_category[category][i] = ForCategory(groups[group], kFigures[i], objects);
    }
  });

  const std::vector<std::string> names = FigureNames(shape);
  std::map<std::string, double> figures;
  for (size_t i = 0; i < kFigures.size(); ++i) {
    double sum = 0;
    int present = 0;
    for (size_t category = 0; category < counts.size(); ++category) {
      sum += by_category[category][i];
      present += counts[category][kFigures[i].size] > 0 ? 1 : 0;
    }
    figures[names[i]] = present > 0 ? sum / present : NAN;
  }
  return figures;
}

}  // namespace trainmark::coco
