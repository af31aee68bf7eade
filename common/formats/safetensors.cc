#include "common/formats/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "absl/strings/escaping.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"

namespace trainmark {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.
constexpr int64_t kMaxHeaderValues = 2'000'000;    // Each tensor has about eight JSON values.
constexpr std::string_view kMetadata = "__metadata__";

// Returns zero for an unknown type.
int64_t ElementBytes(std::string_view dtype) {
  if (dtype == "F64" || dtype == "I64" || dtype == "U64") return 8;
  if (dtype == "F32" || dtype == "I32" || dtype == "U32") return 4;
  if (dtype == "F16" || dtype == "BF16" || dtype == "I16" || dtype == "U16") return 2;
  return dtype == "I8" || dtype == "U8" || dtype == "BOOL" ? 1 : 0;
}

absl::StatusOr<RawTensor> ParseTensor(const nlohmann::json& entry, std::string_view data) {
  for (const char* key : {"shape", "data_offsets"}) {
    if (!std::ranges::all_of(entry.at(key), &nlohmann::json::is_number_unsigned)) {
      return BadInput("the header's %s is not a list of counts", key);
    }
  }
  RawTensor tensor = {.dtype = entry.at("dtype"), .shape = entry.at("shape")};
  const std::array<uint64_t, 2> range = entry.at("data_offsets");
  int64_t bytes = ElementBytes(tensor.dtype);
  if (bytes == 0) return BadInput("its type %s is not supported", tensor.dtype);
  for (const int64_t size : tensor.shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) return BadInput("bad shape");
  }
  if (range[0] > range[1] || range[1] - range[0] != bytes) {
    return BadInput("its offsets do not fit its shape");
  }
  if (range[1] > data.size()) return BadInput("the file ends before it does");
  tensor.bytes = data.substr(range[0], bytes);
  return tensor;
}

absl::StatusOr<Safetensors> ParseHeader(const nlohmann::json& header, std::string_view data) {
  Safetensors contents;
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadata) {
      if (!entry.is_null()) entry.get_to(contents.metadata);
      continue;
    }
    absl::StatusOr<RawTensor> tensor = ParseTensor(entry, data);
    if (!tensor.ok()) return At("tensor " + name, tensor.status());
    contents.tensors[name] = *std::move(tensor);
  }
  return contents;
}

}  // namespace

absl::StatusOr<Safetensors> ParseSafetensors(std::string_view file) {
  uint64_t length = 0;
  if (file.size() <= sizeof length || file[sizeof length] != '{') {
    return BadInput("not a safetensors file; it starts with '%s'",
                    absl::CHexEscape(file.substr(0, 32)));
  }
  std::memcpy(&length, file.data(), sizeof length);
  file.remove_prefix(sizeof length);
  if (length > file.size()) {
    return BadInput("not a safetensors file, or one cut short within its header");
  }
  if (length > kMaxHeaderBytes) {
    return BadInput("its header has %d bytes, above the limit of %d", length, kMaxHeaderBytes);
  }
  TM_RETURN_IF_ERROR(At("its safetensors header is damaged or too large",
                        CheckJsonSize(file.substr(0, length), kMaxHeaderValues)));
  try {
    return ParseHeader(nlohmann::json::parse(file.substr(0, length)), file.substr(length));
  } catch (const nlohmann::json::exception& error) {
    return BadInput("damaged safetensors header: %s", error.what());
  }
}

absl::Status WriteSafetensors(const Safetensors& contents, const Path& path) {
  return WriteSafetensors(contents, path, [&](const std::string& name, File& file) {
    return file.Append(contents.tensors.at(name).bytes);
  });
}

absl::Status WriteSafetensors(
    const Safetensors& contents, const Path& path,
    absl::FunctionRef<absl::Status(const std::string& name, File&)> append) {
  // With wide types first, every tensor is aligned for its type.
  std::vector<const std::pair<const std::string, RawTensor>*> order;
  order.reserve(contents.tensors.size());
  for (const auto& named : contents.tensors) order.push_back(&named);
  std::ranges::stable_sort(order, std::greater(),
                           [](const auto* named) { return ElementBytes(named->second.dtype); });

  Json header = Json::object();
  if (!contents.metadata.empty()) header[kMetadata] = contents.metadata;
  int64_t offset = 0;
  for (const auto* named : order) {
    const RawTensor& tensor = named->second;
    const int64_t end = offset + std::reduce(tensor.shape.begin(), tensor.shape.end(),
                                             ElementBytes(tensor.dtype), std::multiplies());
    header[named->first] = {
        {"dtype", tensor.dtype}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = ToText(header);
  text.append(-text.size() % 8, ' ');
  const auto length = std::bit_cast<std::array<char, 8>>(uint64_t{text.size()});
  return WriteFileAtomically(path, [&](File& file) {
    TM_RETURN_IF_ERROR(file.Append({length.data(), length.size()}));
    TM_RETURN_IF_ERROR(file.Append(text));
    for (const auto* named : order) TM_RETURN_IF_ERROR(append(named->first, file));
    return absl::OkStatus();
  });
}

}  // namespace trainmark
