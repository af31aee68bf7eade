// The JSON type that Trainmark uses, and its conversion to text. To parse JSON, see json_parser.h.

#ifndef TRAINMARK_COMMON_FORMATS_JSON_H_
#define TRAINMARK_COMMON_FORMATS_JSON_H_

#include <cmath>
#include <map>
#include <string>

#include "nlohmann/json.hpp"

namespace trainmark {

// Objects keep their keys in the order they were added.
using Json = nlohmann::ordered_json;

// Always returns valid JSON: infinities and NaN become null, and bytes that are not UTF-8 become
// U+FFFD. Doubles get the shortest digits that read back exactly. A negative `indent` gives one
// line.
inline std::string ToText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

// Returns `numbers` as an object. JSON has no non-finite numbers, so those become the strings
// "Infinity", "-Infinity" and "NaN", which Python's float() and JavaScript's Number() accept.
inline Json ToJson(const std::map<std::string, double>& numbers) {
  Json json = Json::object();
  for (const auto& [name, number] : numbers) {
    json[name] = number;
    if (!std::isfinite(number))
      json[name] = number > 0 ? "Infinity" : number < 0 ? "-Infinity" : "NaN";
  }
  return json;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_JSON_H_
