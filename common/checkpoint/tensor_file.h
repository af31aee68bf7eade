// Reads and writes LibTorch tensors as safetensors files.

#ifndef TRAINMARK_COMMON_CHECKPOINT_TENSOR_FILE_H_
#define TRAINMARK_COMMON_CHECKPOINT_TENSOR_FILE_H_

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/safetensors.h"
#include "torch/types.h"

namespace trainmark {

struct TensorFile {
  std::map<std::string, torch::Tensor> tensors;
  std::map<std::string, std::string> texts;  // The file's metadata.
  bool is_mapped = false;                    // Whether all tensors are views of mapped files.
};

// The tensors are read-only views of the mapped file, and keep the mapping alive.
absl::StatusOr<TensorFile> ReadTensorFile(const Path& path);

// Writes the file atomically. The tensors may be on any device and have any strides.
absl::Status WriteTensorFile(const TensorFile& contents, const Path& path);

// Returns the name that safetensors gives a type, such as "BF16".
std::string TypeName(torch::Dtype dtype);

// Returns the dtype, shape and bytes of a contiguous host tensor. The bytes are not copied.
RawTensor ToRaw(const torch::Tensor& tensor);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_TENSOR_FILE_H_
