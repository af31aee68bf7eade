// Maps between COCO category ids and labels. A label is the index of one of the model's class
// outputs, and label 0 is the background.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_LABELS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_LABELS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/coco/annotations.h"

namespace trainmark::maskrcnn {

class Labels {
 public:
  Labels() = default;

  // `categories` must be sorted by id. Returns bad input if the model has no output for one of
  // them.
  static absl::StatusOr<Labels> Create(const std::vector<coco::Category>& categories,
                                       const ModelConfig& config);

  // The text that is saved with the weights has a line for each category: its id, a space and its
  // name.
  static std::string ToText(std::span<const coco::Category> categories);
  static absl::StatusOr<Labels> FromText(const std::string& text, const ModelConfig& config);

  int64_t LabelOf(int64_t category_id) const { return labels_.at(category_id); }
  // Returns null if no category has this label.
  const coco::Category* CategoryOf(int64_t label) const;

  // Returns bad input if a category in `others` has a known id with a different name, or a known
  // name with a different id, or if none of `others` is known.
  absl::Status CheckAgrees(std::span<const coco::Category> others) const;

 private:
  std::map<int64_t, int64_t> labels_;
  std::map<int64_t, coco::Category> categories_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_LABELS_H_
