// Helpers that read the values of COCO's JSON files in one pass with simdjson. Each error says
// where the problem is, as in "annotations: number 12: bbox: expected a number, found null".

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_JSON_VALUES_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_JSON_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "simdjson.h"
#include "workloads/maskrcnn/data/coco/id.h"
#include "workloads/maskrcnn/data/coco/mask.h"
#include "workloads/maskrcnn/data/coco/segmentation.h"

namespace trainmark::coco {

// A Value can be read only once, and only until the parser moves on to the next value.
using Value = simdjson::ondemand::value;

// The largest size of an image or a mask.
inline constexpr int64_t kMaxPixels = int64_t{1} << 28;

absl::Status ReadDocument(std::string text, absl::FunctionRef<absl::Status(Value)> read);

bool IsList(Value value);
bool IsText(Value value);

// Calls `read` on each item. An error is prefixed with `name` and the item's number, from 1.
absl::Status ForEachItem(Value list, std::string_view name,
                         absl::FunctionRef<absl::Status(Value)> read);

// Calls `read` on each field that is not null.
absl::Status ForEachField(Value object,
                          absl::FunctionRef<absl::Status(std::string_view key, Value)> read);

// Numbers may be in quotes, and whole ones may be written as 3.0 or true.
absl::Status Read(Value value, double& number);
absl::Status Read(Value value, int64_t& number);
absl::Status Read(Value value, std::string& text);
absl::Status Read(Value value, Id& id);
// An empty list leaves `box` unchanged.
absl::Status Read(Value value, std::optional<Box>& box);
// Accepts polygons, or run lengths as a list or as compressed text.
absl::Status Read(Value value, Segmentation& segmentation);

template <typename T>
absl::Status Read(Value value, std::optional<T>& result) {
  return Read(value, result.emplace());
}

absl::Status CheckSize(int64_t height, int64_t width);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_JSON_VALUES_H_
