#include "workloads/resnet/data/decoder_trial.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/random.h"
#include "common/data/drawn_images.h"
#include "common/data/loader.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "workloads/resnet/data/image_dataset.h"

namespace trainmark::resnet {
namespace {

class DecoderTrial {
 public:
  DecoderTrial(WorkloadContext context, InputConfig config)
      : context_(std::move(context)), config_(std::move(config)) {
    // The files are in memory, so that a killed trial leaves nothing behind.
    for (const ImageSize size : {ImageSize{500, 375}, {375, 500}, {500, 333}, {333, 251}}) {
      const int file = files_.emplace_back(memfd_create("drawn.jpg", MFD_CLOEXEC));
      const std::string bytes = DrawImage(size, Encoding::kJpeg);
      TORCH_CHECK(write(file, bytes.data(), bytes.size()) == std::ssize(bytes),
                  "cannot make a file in memory");
    }
  }
  DecoderTrial(const DecoderTrial&) = delete;
  DecoderTrial& operator=(const DecoderTrial&) = delete;
  ~DecoderTrial() {
    for (const int file : files_) close(file);
  }

  void Run() {
    // nvJPEG and libjpeg round differently in the inverse DCT, in chroma upsampling and in colour
    // conversion.
    kNvjpeg.Qualify({}, [this](const Tensors& /*none*/) { return Read(); }, /*tolerance=*/0.03);
  }

 private:
  // Large enough to fill nvJPEG's batches, unless the run's own batches are smaller.
  int64_t batch_size() const { return std::clamp<int64_t>(context_.samples_per_pass, 1, 128); }

  // Loads one batch on each loader thread, and returns the pixels of the first batch.
  Tensors Read() {
    const int batches = context_.loader_threads;
    // A data set chooses its decoder on construction, so each setting needs a data set of its own.
    std::optional<ImageDataset>& images = datasets_[kNvjpeg.IsOn(context_.device)];
    if (!images) {
      ImageList list;
      for (int64_t i = 0; i < batches * batch_size(); ++i) {
        list.files.emplace_back(absl::StrCat("/proc/self/fd/", files_[i % files_.size()]));
      }
      images.emplace(list, config_, RandomKey(context_.seed, "augment"), context_.device,
                     context_.journal);
    }
    const DistributedSampler order(std::make_shared<SequentialSampler>(images->size()),
                                   batch_size(), {}, LastBatch::kShort);
    Tensors first;
    for (Loader loader(*images, order,
                       {.end_step = batches, .threads = batches, .device = context_.device});
         !loader.done();) {
      const Batch batch = loader.Next().value().To(context_.device);
      if (first.empty()) first = {batch["pixels"].to(torch::kFloat)};
    }
    return first;
  }

  const WorkloadContext context_;
  const InputConfig config_;
  std::vector<int> files_;
  std::array<std::optional<ImageDataset>, 2> datasets_;  // Indexed by whether kNvjpeg is on.
};

}  // namespace

std::function<void()> CreateDecoderTrial(const WorkloadContext& context,
                                         const InputConfig& config) {
  return [trial = std::make_shared<DecoderTrial>(context, config)] { trial->Run(); };
}

}  // namespace trainmark::resnet
