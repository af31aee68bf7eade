#include "common/formats/pickled_array.h"

#include <cmath>
#include <string>
#include <string_view>

#include "common/base/status.h"

namespace trainmark {
namespace {

using Kind = PickleValue::Kind;

// Protocol 2 has no bytes, so Python 3 writes each as the character of that number.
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

template <typename Number>
std::vector<float> Convert(std::string_view bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  bytes.copy(reinterpret_cast<char*>(numbers.data()), bytes.size());
  return {numbers.begin(), numbers.end()};
}

absl::StatusOr<FloatArray> Assemble(const PickleValue& shape, const PickleValue& type,
                                    bool column_major, const PickleValue& data) {
  const std::string code = type.callee() == "numpy.dtype" ? (*type.arguments)[0].text : "";
  if ((code != "f4" && code != "f8") || type.state == nullptr || (*type.state)[1].text != "<" ||
      column_major) {
    return BadInput("it is not a little-endian, row-major array of float32 or float64");
  }
  const std::string bytes = BytesOf(data);
  FloatArray array;
  double size = code == "f4" ? sizeof(float) : sizeof(double);
  for (const PickleValue* side : shape.items) {
    size *= side->kind == Kind::kInteger && side->integer >= 0 ? side->integer : NAN;
    array.shape.push_back(side->integer);
  }
  if (size != bytes.size()) return BadInput("its shape does not fit its %d bytes", bytes.size());
  array.values = code == "f4" ? Convert<float>(bytes) : Convert<double>(bytes);
  return array;
}

}  // namespace

absl::StatusOr<FloatArray> ReadFloatArray(const PickleValue& value) {
  if (value.callee().ends_with(".multiarray._reconstruct") && value.state != nullptr) {
    const PickleValue& state = *value.state;
    return Assemble(state[1], state[2], state[3].integer != 0, state[4]);
  }
  if (value.callee().ends_with(".numeric._frombuffer")) {
    const PickleValue& arguments = *value.arguments;
    return Assemble(arguments[2], arguments[1], arguments[3].text != "C", arguments[0]);
  }
  return BadInput("it is not a NumPy array");
}

}  // namespace trainmark
