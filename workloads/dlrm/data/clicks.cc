#include "workloads/dlrm/data/clicks.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"

namespace trainmark::dlrm {

ClickDataset::ClickDataset(Sources sources, int64_t first, int64_t size, int64_t columns,
                           dlrm::Order order)
    : sources_(std::move(sources)), first_(first), size_(size), columns_(columns), order_(order) {}

absl::StatusOr<Batch> ClickDataset::LoadProbeSamples() const {
  constexpr int64_t kProbes = 256;
  BatchIds ids;
  for (int64_t i = 0; i < kProbes; ++i) ids.samples.push_back(i * (size_ - 1) / (kProbes - 1));
  return Load(ids);
}

void ClickDataset::UseShuffledCopy(std::shared_ptr<const SampleSource> shuffled) {
  fingerprint_ = Fingerprint();
  sources_ = {std::move(shuffled)};
  first_ = 0;
}

std::string ClickDataset::Fingerprint() const {
  if (!fingerprint_.empty()) return fingerprint_;
  Sha256 digest;
  for (const auto& source : sources_) digest.Add(absl::StrCat(source->checksum(), "\n"));
  // A load error is ignored here, because it is reported when that sample is loaded for use. The
  // dense features are not hashed, because logarithms may round differently on another machine.
  if (const absl::StatusOr<Batch> batch = LoadProbeSamples(); batch.ok()) {
    for (const torch::Tensor& values : {(*batch)["labels"], (*batch)["ids"]}) {
      digest.Add({static_cast<const char*>(values.const_data_ptr()), values.nbytes()});
    }
  }
  return absl::StrCat(size_, ":", digest.Finish());
}

std::shared_ptr<const Sampler> ClickDataset::Order(uint64_t seed, int64_t batch_size) const {
  return CreateSampler(order_, size_, seed, batch_size);
}

absl::StatusOr<Batch> ClickDataset::Load(const BatchIds& ids) const {
  const int64_t count = std::ssize(ids.samples);
  Batch batch = {torch::empty(count, torch::kLong),
                 {{"labels", torch::empty(count)},
                  {"dense", torch::empty({count, kDenseFeatures})},
                  {"ids", torch::empty({count, columns_}, torch::kInt)}}};
  std::ranges::copy(ids.samples, batch.ids.data_ptr<int64_t>());
  SampleOutput sample = {batch["labels"].data_ptr<float>(), batch["dense"].data_ptr<float>(),
                         batch["ids"].data_ptr<int32_t>()};
  for (const int64_t id : ids.samples) {
    auto source = sources_.begin();
    int64_t index = first_ + id;
    while (index >= (*source)->size()) index -= (*source++)->size();
    TM_RETURN_IF_ERROR((*source)->Read(index, sample));
    sample = {sample.label + 1, sample.dense + kDenseFeatures, sample.ids + columns_};
  }
  return batch;
}

absl::StatusOr<Batch> LoadRange(const Dataset& dataset, int64_t first, int64_t count) {
  BatchIds ids = {.samples = std::vector<int64_t>(std::min(count, dataset.size() - first))};
  std::iota(ids.samples.begin(), ids.samples.end(), first);
  return dataset.Load(ids);
}

}  // namespace trainmark::dlrm
