#include "workloads/resnet/image_dataset.h"

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/resnet/transform.h"

namespace trainmark::resnet {

std::string ImageDataset::Fingerprint() const {
  Sha256 digest;
  for (const std::string& file : list_.files) {
    std::error_code unreachable;  // Reported when the file is read.
    digest.Add(absl::StrCat(file.substr(list_.root.native().size()), "\n",
                            std::filesystem::file_size(file, unreachable), "\n"));
  }
  for (const int64_t label : list_.labels) digest.Add(absl::StrCat(label, "\n"));
  return digest.Finish();
}

absl::StatusOr<Batch> ImageDataset::Load(const BatchIds& ids) const {
  Batch batch = BlankBatch(ids, config_.size());
  auto* pixels = batch["pixels"].data_ptr<uint8_t>();
  auto* label = batch["labels"].data_ptr<int64_t>();
  for (const int64_t sample : ids.samples) {
    const std::string& path = list_.files[sample];
    TM_ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
    TM_RETURN_IF_ERROR(At(
        path, augmentation_
                  ? TransformForTraining(file, config_, {*augmentation_, ids.epoch, sample}, pixels)
                  : TransformForEvaluation(file, config_, pixels)));
    pixels += batch["pixels"].stride(0);
    if (!list_.labels.empty()) *label++ = list_.labels[sample];
  }
  if (list_.labels.empty()) batch.tensors.erase("labels");
  return batch;
}

Batch BlankBatch(const BatchIds& ids, int size) {
  const int64_t count = ids.samples.size();
  return {.ids = torch::tensor(ids.samples, torch::kLong),
          .tensors = {{"pixels", torch::empty({count, size, size, 3}, torch::kByte)},
                      {"labels", torch::empty(count, torch::kLong)}}};
}

}  // namespace trainmark::resnet
