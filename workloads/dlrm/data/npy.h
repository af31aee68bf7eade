// Parses NumPy's .npy files and uncompressed .npz archives. No elements are copied, so a
// memory-mapped file of any size can be read without allocating memory for it.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_NPY_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_NPY_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark::dlrm {

struct NpyArray {
  std::string type;  // NumPy's code for a number or a boolean, such as "<f4".
  std::vector<int64_t> shape;
  std::string_view bytes;  // All the elements in row-major order, perhaps not aligned.
};

// The results of both functions point into `file`. Column-major order, and any type other than a
// little-endian number or a boolean, are bad input.
absl::StatusOr<NpyArray> ParseNpy(std::string_view file);
// Returns the arrays by name, without the suffix ".npy". A compressed member is bad input.
absl::StatusOr<std::map<std::string, NpyArray>> ParseNpz(std::string_view file);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_NPY_H_
