#include "common/formats/pickled_array.h"

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

using Kind = PickleValue::Kind;
using Doubles = std::vector<double>;

// Protocol 2 has no bytes type, so Python 3 writes each byte as the character with that code point.
std::string BytesOf(const PickleValue& value) {
  if (value.callee() != "_codecs.encode") return value.text;
  const std::string& text = (*value.arguments)[0].text;
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const char first = text[i];
    bytes += (first & 0x80) == 0 ? first : static_cast<char>(first << 6 | (text[++i] & 0x3F));
  }
  return bytes;
}

std::string CodeOf(const PickleValue& type) {
  return type.callee() == "numpy.dtype" ? (*type.arguments)[0].text : "";
}

template <typename Number>
Doubles Convert(std::string_view bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(Number));
  return {numbers.begin(), numbers.end()};
}

absl::StatusOr<Doubles> FromBytes(const PickleValue& type, const PickleValue& data) {
  if (type.state != nullptr && (*type.state)[1].text == "<") {
    const std::string code = CodeOf(type);
    if (code == "f4") return Convert<float>(BytesOf(data));
    if (code == "f8") return Convert<double>(BytesOf(data));
    if (code == "i4") return Convert<int32_t>(BytesOf(data));
    if (code == "i8") return Convert<int64_t>(BytesOf(data));
  }
  return BadInput("its type is not a little-endian float or integer of 32 or 64 bits");
}

// The components of a pickled NumPy array or scalar.
struct Parts {
  const PickleValue& shape;
  const PickleValue& type;
  bool column_major;
  const PickleValue& data;
};

std::optional<Parts> PartsOf(const PickleValue& value) {
  if (value.callee().ends_with(".multiarray._reconstruct") && value.state != nullptr) {
    const PickleValue& state = *value.state;
    return Parts{state[1], state[2], state[3].integer != 0, state[4]};
  }
  if (value.callee().empty()) return std::nullopt;
  const PickleValue& arguments = *value.arguments;
  if (value.callee().ends_with(".numeric._frombuffer")) {
    return Parts{arguments[2], arguments[1], arguments[3].text != "C", arguments[0]};
  }
  if (value.callee().ends_with(".multiarray.scalar")) {
    return Parts{arguments[2], arguments[0], false, arguments[1]};
  }
  return std::nullopt;
}

// Also accepts an array with a single element.
absl::StatusOr<double> FromScalar(const PickleValue& value) {
  if (value.real) return *value.real;
  if (value.kind == Kind::kInteger) return value.integer;
  if (const std::optional<Parts> parts = PartsOf(value)) {
    TM_ASSIGN_OR_RETURN(const Doubles one, FromBytes(parts->type, parts->data));
    if (one.size() == 1) return one[0];
  }
  return BadInput("it holds something that is not a number");
}

// Accepts a number, a list of numbers, or an array whose dtype is not object.
absl::StatusOr<Doubles> FromRow(const PickleValue& row) {
  if (const std::optional<Parts> parts = PartsOf(row)) return FromBytes(parts->type, parts->data);
  Doubles numbers;
  for (const PickleValue* item : row.kind == Kind::kSequence ? row.items : std::vector{&row}) {
    TM_ASSIGN_OR_RETURN(numbers.emplace_back(), FromScalar(*item));
  }
  return numbers;
}

absl::StatusOr<NumberArray<double>> FromList(const PickleValue& list) {
  NumberArray<double> array = {.shape = {std::ssize(list.items)}};
  std::optional<size_t> width;
  for (const PickleValue* item : list.items) {
    TM_ASSIGN_OR_RETURN(const Doubles row, FromRow(*item));
    if (std::exchange(width, row.size()).value_or(row.size()) != row.size()) {
      return BadInput("its rows differ in length");
    }
    // Rows may be shared, so a small file could expand to a huge array.
    if (array.values.size() > Pickle::kMaxValues) return BadInput("it has too many values");
    array.values.insert(array.values.end(), row.begin(), row.end());
  }
  if (width.value_or(1) != 1) array.shape.push_back(*width);
  return array;
}

absl::StatusOr<NumberArray<double>> Assemble(const Parts& parts) {
  const auto& [shape, type, column_major, data] = parts;
  NumberArray<double> array;
  const bool objects = CodeOf(type).starts_with("O");
  if (objects) {
    TM_ASSIGN_OR_RETURN(array, FromList(data));
    array.shape.clear();
  } else {
    TM_ASSIGN_OR_RETURN(array.values, FromBytes(type, data));
  }
  double size = 1;
  for (const PickleValue* side : shape.items) {
    size *= side->kind == Kind::kInteger && side->integer >= 0 ? side->integer : NAN;
    array.shape.push_back(side->integer);
  }
  if (size != array.values.size()) {
    return BadInput("its shape does not fit its %d values", array.values.size());
  }
  // An array of objects is always pickled in row-major order, even if it is marked column-major.
  if (!column_major || objects) return array;
  if (array.shape.size() != 2) return BadInput("it is column-major, and no matrix");
  const Doubles by_column = array.values;
  for (size_t i = 0; i < by_column.size(); ++i) {
    array.values[i % array.shape[0] * array.shape[1] + i / array.shape[0]] = by_column[i];
  }
  return array;
}

}  // namespace

absl::StatusOr<NumberArray<double>> ReadDoubleArray(const PickleValue& value) {
  if (value.kind == Kind::kSequence) return FromList(value);
  if (const std::optional<Parts> parts = PartsOf(value)) return Assemble(*parts);
  return BadInput("it is not a NumPy array");
}

absl::StatusOr<FloatArray> ReadFloatArray(const PickleValue& value) {
  TM_ASSIGN_OR_RETURN(NumberArray<double> array, ReadDoubleArray(value));
  return FloatArray{std::move(array.shape), {array.values.begin(), array.values.end()}};
}

}  // namespace trainmark
