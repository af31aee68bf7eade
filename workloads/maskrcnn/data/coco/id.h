// The ids of COCO's images and categories. COCO's own are numbers, but some tools write text.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_ID_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_ID_H_

#include <compare>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/sha256.h"
#include "common/formats/json.h"

namespace trainmark::coco {

struct Id {
  // Text is given a negative number by a hash, so that ids are compared and sorted as numbers.
  static Id OfText(std::string text) {
    int64_t hash = 0;
    ABSL_CHECK(absl::SimpleHexAtoi(Sha256().Add(text).Finish().substr(0, 15), &hash));
    return {-1 - hash, std::move(text)};
  }

  // Returns the id as the file has it.
  Json ToJson() const { return text.empty() ? Json(number) : Json(text); }

  bool operator==(const Id& other) const { return number == other.number; }
  auto operator<=>(const Id& other) const { return number <=> other.number; }

  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Id& id) {
    sink.Append(ToText(id.ToJson()));
  }

  int64_t number = 0;
  std::string text = {};  // Empty if the id is a number.
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_ID_H_
