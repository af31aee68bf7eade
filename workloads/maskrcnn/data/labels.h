#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_LABELS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_LABELS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workloads/maskrcnn/coco/annotations.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

// Which of the model's outputs stands for which category. Output 0 is the background.
class Labels {
 public:
  Labels() = default;

  // `categories` are in order of id. Bad input if the model has no output for one.
  static absl::StatusOr<Labels> Create(const std::vector<coco::Category>& categories,
                                       const ModelConfig& config);

  // As they travel with the weights: a line for each category, with its id, a space and its name.
  static std::string ToText(std::span<const coco::Category> categories);
  static absl::StatusOr<Labels> FromText(const std::string& text, const ModelConfig& config);

  int64_t LabelOf(int64_t category_id) const { return labels_.at(category_id); }
  // Null for an output that stands for nothing.
  const coco::Category* CategoryOf(int64_t label) const;

  // Bad input if one of `others` has the id of one of ours and another name, or the reverse; or
  // if none is one of ours.
  absl::Status CheckAgrees(std::span<const coco::Category> others) const;

 private:
  std::map<int64_t, int64_t> labels_;
  std::map<int64_t, coco::Category> categories_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_LABELS_H_
