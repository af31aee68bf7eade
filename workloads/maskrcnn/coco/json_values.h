// The values of COCO's JSON files, read in one pass. An error says where, as in
// "annotations: number 12: bbox: expected a number, found null".

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_JSON_VALUES_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_JSON_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "simdjson.h"
#include "workloads/maskrcnn/coco/mask.h"
#include "workloads/maskrcnn/coco/segmentation.h"

namespace trainmark::coco {

// Each may be read once, and only until the next is reached.
using Value = simdjson::ondemand::value;

// Of an image or a mask.
inline constexpr int64_t kMaxPixels = int64_t{1} << 28;

absl::Status ReadDocument(std::string text, absl::FunctionRef<absl::Status(Value)> read);

bool IsList(Value value);

// An error gets the number of its item, counted from 1, after `name`.
absl::Status ForEachItem(Value list, std::string_view name,
                         absl::FunctionRef<absl::Status(Value)> read);

// Leaves out fields that are null.
absl::Status ForEachField(Value object,
                          absl::FunctionRef<absl::Status(std::string_view key, Value)> read);

// Numbers may be in quotes, and whole ones may be written as 3.0 or true.
absl::Status Read(Value value, double& number);
absl::Status Read(Value value, int64_t& number);
absl::Status Read(Value value, std::string& text);
// An empty list leaves it as it is.
absl::Status Read(Value value, std::optional<Box>& box);
// Polygons, or runs as a list or as text.
absl::Status Read(Value value, Segmentation& segmentation);

template <typename T>
absl::Status Read(Value value, std::optional<T>& result) {
  return Read(value, result.emplace());
}

absl::Status CheckSize(int64_t height, int64_t width);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_JSON_VALUES_H_
