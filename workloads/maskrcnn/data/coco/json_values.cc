#include "workloads/maskrcnn/data/coco/json_values.h"

#include <cmath>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"
#include "workloads/maskrcnn/data/coco/fine_edge.h"

namespace trainmark::coco {
namespace {

using simdjson::ondemand::json_type;

absl::Status Check(simdjson::error_code error) {
  if (error == simdjson::SUCCESS) return absl::OkStatus();
  return BadInput("%s (%s)", kNotJson, simdjson::error_message(error));
}

absl::Status Iterate(std::string& text, absl::FunctionRef<absl::Status(Value)> read) {
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  TM_RETURN_IF_ERROR(Check(parser.iterate(simdjson::pad_with_reserve(text)).get(document)));
  Value root;
  TM_RETURN_IF_ERROR(Check(document.get_value().get(root)));
  TM_RETURN_IF_ERROR(read(root));
  return document.at_end() ? absl::OkStatus() : Check(simdjson::TRAILING_CONTENT);
}

bool Is(Value value, json_type type) {
  json_type found = json_type::unknown;
  return value.type().get(found) == simdjson::SUCCESS && found == type;
}

absl::Status Expected(std::string_view kind, Value value) {
  constexpr size_t kShown = 40;
  const std::string_view token = absl::StripAsciiWhitespace(value.raw_json_token());
  return BadInput("expected %s, found %s", kind,
                  token == "["   ? "a list"
                  : token == "{" ? "an object"
                                 : token.substr(0, kShown));
}

template <typename Number>
absl::Status ReadNumbers(Value list, std::vector<Number>& numbers) {
  simdjson::ondemand::array items;
  if (list.get(items) != simdjson::SUCCESS) return Expected("a list of numbers", list);
  for (auto item : items) {
    TM_RETURN_IF_ERROR(Check(item.error()));
    TM_RETURN_IF_ERROR(Read(item.value_unsafe(), numbers.emplace_back()));
  }
  return absl::OkStatus();
}

absl::Status ReadPolygon(Value list, std::vector<Polygon>& polygons) {
  thread_local std::vector<double> numbers;
  numbers.clear();
  if (!IsList(list)) return Expected("a polygon, as in [[x1, y1, x2, y2, ...]]", list);
  TM_RETURN_IF_ERROR(ReadNumbers(list, numbers));
  if (numbers.size() % 2 != 0) {
    return BadInput("a polygon has %d numbers, and needs an x and a y for each corner",
                    numbers.size());
  }
  if (numbers.empty()) return absl::OkStatus();
  Polygon& polygon = polygons.emplace_back(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (std::abs(numbers[i]) > kMaxCoordinate)
      return BadInput("%g is far off the image", numbers[i]);
    polygon[i] = NarrowCoordinate(numbers[i]);
  }
  return absl::OkStatus();
}

absl::Status ReadRuns(Value object, Segmentation& segmentation) {
  std::vector<int64_t> size;
  std::vector<int64_t> runs;
  std::string& text = segmentation.runs;
  TM_RETURN_IF_ERROR(ForEachField(object, [&](std::string_view key, Value value) {
    if (key == "size") return ReadNumbers(value, size);
    if (key == "counts") return IsList(value) ? ReadNumbers(value, runs) : Read(value, text);
    return absl::OkStatus();
  }));
  if (size.size() != 2) return BadInput("run lengths need a size, as [height, width]");
  TM_RETURN_IF_ERROR(CheckSize(size[0], size[1]));
  const int height = segmentation.height = size[0];
  const int width = segmentation.width = size[1];
  if (!text.empty()) return At("counts", Mask::FromText(height, width, text).status());
  const absl::StatusOr<Mask> mask = Mask::FromRuns(height, width, runs);
  if (mask.ok()) text = mask->ToText();
  return At("counts", mask.status());
}

}  // namespace

absl::Status ReadDocument(std::string text, absl::FunctionRef<absl::Status(Value)> read) {
  absl::Status status = Iterate(text, read);
  if (!absl::StrContains(status.message(), kNotJson)) return status;
  // simdjson does not report the position of a syntax error, so a second parser finds it.
  TM_RETURN_IF_ERROR(CheckJsonSyntax(text));
  return status;
}

bool IsList(Value value) { return Is(value, json_type::array); }

bool IsText(Value value) { return Is(value, json_type::string); }

absl::Status ForEachItem(Value list, std::string_view name,
                         absl::FunctionRef<absl::Status(Value)> read) {
  simdjson::ondemand::array items;
  if (list.get(items) != simdjson::SUCCESS) return Expected("a list", list);
  int64_t index = 0;
  for (auto item : items) {
    absl::Status status = Check(item.error());
    if (status.ok()) status = read(item.value_unsafe());
    if (!status.ok()) return At(absl::StrCat(name, " ", index + 1), status);
    ++index;
  }
  return absl::OkStatus();
}

absl::Status ForEachField(Value object,
                          absl::FunctionRef<absl::Status(std::string_view, Value)> read) {
  simdjson::ondemand::object fields;
  if (object.get(fields) != simdjson::SUCCESS) return Expected("an object", object);
  for (auto field : fields) {
    TM_RETURN_IF_ERROR(Check(field.error()));
    const std::string_view key = field.value_unsafe().escaped_key();
    const Value value = field.value_unsafe().value();
    if (!Is(value, json_type::null)) TM_RETURN_IF_ERROR(At(key, read(key, value)));
  }
  return absl::OkStatus();
}

absl::Status Read(Value value, double& number) {
  const bool quoted = Is(value, json_type::string);
  const auto error = (quoted ? value.get_double_in_string() : value.get_double()).get(number);
  return error == simdjson::SUCCESS ? absl::OkStatus() : Expected("a number", value);
}

absl::Status Read(Value value, int64_t& number) {
  const std::string_view token = absl::StripAsciiWhitespace(value.raw_json_token());
  const std::string_view bare = token.starts_with('"') ? token.substr(1, token.size() - 2) : token;
  if (absl::SimpleAtoi(bare, &number)) return absl::OkStatus();
  constexpr double kLargestExact = int64_t{1} << 53;
  double real = bare == "true" ? 1 : 0;
  if ((bare != "true" && bare != "false" && !absl::SimpleAtod(bare, &real)) ||
      real != std::floor(real) || std::abs(real) > kLargestExact) {
    return Expected("a whole number", value);
  }
  number = static_cast<int64_t>(real);
  return absl::OkStatus();
}

absl::Status Read(Value value, std::string& text) {
  if (!Is(value, json_type::string)) return Expected("text", value);
  return Check(value.get_string(text, /*allow_replacement=*/true));
}

absl::Status Read(Value value, Id& id) {
  absl::Status as_number = Read(value, id.number);
  if (as_number.ok() || !IsText(value)) return as_number;
  TM_RETURN_IF_ERROR(Read(value, id.text));
  if (id.text.empty()) return as_number;
  id = Id::OfText(std::move(id.text));
  return absl::OkStatus();
}

absl::Status Read(Value value, std::optional<Box>& box) {
  std::vector<double> numbers;
  numbers.reserve(4);
  TM_RETURN_IF_ERROR(ReadNumbers(value, numbers));
  if (numbers.empty()) return absl::OkStatus();
  if (numbers.size() != 4) {
    return BadInput("expected [x, y, width, height], found %d numbers", numbers.size());
  }
  box = {numbers[0], numbers[1], numbers[2], numbers[3]};
  return absl::OkStatus();
}

absl::Status Read(Value value, Segmentation& segmentation) {
  if (Is(value, json_type::object)) return ReadRuns(value, segmentation);
  return ForEachItem(value, "polygon",
                     [&](Value item) { return ReadPolygon(item, segmentation.polygons); });
}

absl::Status CheckSize(int64_t height, int64_t width) {
  if (height > 0 && width > 0 && height <= kMaxPixels / width) return absl::OkStatus();
  return BadInput("the size %dx%d is empty, or has more than %d pixels", width, height, kMaxPixels);
}

}  // namespace trainmark::coco
