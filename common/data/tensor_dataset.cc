#include "common/data/tensor_dataset.h"

#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/sha256.h"

namespace trainmark {

TensorDataset::TensorDataset(Tensors tensors) : tensors_(std::move(tensors)) {
  ABSL_CHECK(!tensors_.empty());
  for (const auto& [name, tensor] : tensors_) ABSL_CHECK_EQ(tensor.size(0), size()) << name;
}

std::string TensorDataset::Fingerprint() const {
  Sha256 digest;
  for (const auto& [name, tensor] : tensors_) {
    const torch::Tensor dense = tensor.contiguous();
    digest.Add(name).Add({static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()});
  }
  return digest.Finish();
}

absl::StatusOr<Batch> TensorDataset::Load(const BatchIds& ids) const {
  Batch batch = {.ids = torch::tensor(ids.samples, torch::kLong)};
  for (const auto& [name, tensor] : tensors_)
    batch.tensors[name] = tensor.index_select(0, batch.ids);
  return batch;
}

}  // namespace trainmark
