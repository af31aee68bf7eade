#ifndef TRAINMARK_COMMON_FORMATS_JSON_H_
#define TRAINMARK_COMMON_FORMATS_JSON_H_

#include <string>

#include "nlohmann/json.hpp"

namespace trainmark {

// Objects keep their keys in the order they were added.
using Json = nlohmann::ordered_json;

// Always valid JSON: infinities and NaN become null, and bytes that are not UTF-8 become U+FFFD.
// Doubles get the shortest digits that read back exactly. A negative `indent` gives one line.
inline std::string ToText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_JSON_H_
