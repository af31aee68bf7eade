#include "common/checkpoint/tensor_file.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

struct Type {
  std::string_view name;
  torch::Dtype dtype;
};
constexpr Type kTypes[] = {{"F64", torch::kDouble}, {"F32", torch::kFloat},
                           {"F16", torch::kHalf},   {"BF16", torch::kBFloat16},
                           {"I64", torch::kLong},   {"I32", torch::kInt},
                           {"I16", torch::kShort},  {"I8", torch::kChar},
                           {"U8", torch::kByte},    {"BOOL", torch::kBool}};

}  // namespace

absl::StatusOr<TensorFile> ReadTensorFile(const Path& path) {
  TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  absl::StatusOr<Safetensors> parsed = ParseSafetensors(file.contents());
  TM_RETURN_IF_ERROR(At(path.string(), parsed.status()));
  TensorFile contents = {.texts = std::move(parsed->metadata), .is_mapped = true};
  for (const auto& [name, raw] : parsed->tensors) {
    const Type* type = std::ranges::find(kTypes, raw.dtype, &Type::name);
    if (type == std::end(kTypes)) {
      return BadInput("%s: tensor %s has the unsupported type %s", path.string(), name, raw.dtype);
    }
    contents.tensors[name] = torch::from_blob(
        const_cast<char*>(raw.bytes.data()), raw.shape, [file](void* /*data*/) {}, type->dtype);
  }
  return contents;
}

absl::Status WriteTensorFile(const TensorFile& contents, const Path& path) {
  Safetensors header = {.metadata = contents.texts};
  for (const auto& [name, tensor] : contents.tensors) {
    header.tensors[name] = {TypeName(tensor.scalar_type()), tensor.sizes().vec()};
  }
  // Only one tensor at a time is copied to the host.
  return WriteSafetensors(header, path, [&](const std::string& name, File& file) {
    return file.Append(ToRaw(contents.tensors.at(name).cpu().contiguous()).bytes);
  });
}

std::string TypeName(torch::Dtype dtype) {
  const Type* type = std::ranges::find(kTypes, dtype, &Type::dtype);
  ABSL_CHECK(type != std::end(kTypes));
  return std::string(type->name);
}

RawTensor ToRaw(const torch::Tensor& tensor) {
  ABSL_CHECK(tensor.is_cpu() && tensor.is_contiguous());
  return {TypeName(tensor.scalar_type()),
          tensor.sizes().vec(),
          {static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes()}};
}

}  // namespace trainmark
