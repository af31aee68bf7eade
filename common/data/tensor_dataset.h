// A data set that fits in memory.

#ifndef TRAINMARK_COMMON_DATA_TENSOR_DATASET_H_
#define TRAINMARK_COMMON_DATA_TENSOR_DATASET_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/samplers/distributed_sampler.h"
#include "torch/types.h"

namespace trainmark {

// Serves named host tensors whose first dimension is the sample, like PyTorch's TensorDataset. The
// tensors of a batch have the same names.
//
//   TensorDataset points({{"xy", xy}, {"label", labels}});
class TensorDataset final : public Dataset {
 public:
  using Tensors = std::map<std::string, torch::Tensor>;

  explicit TensorDataset(Tensors tensors);

  int64_t size() const override { return tensors_.begin()->second.size(0); }
  // Hashes the names and all the values of the tensors.
  std::string Fingerprint() const override;
  bool HasFixedShapes() const override { return true; }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override;

 private:
  const Tensors tensors_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_TENSOR_DATASET_H_
