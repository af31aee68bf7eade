#include "workloads/resnet/data/image_dataset.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "common/base/random.h"
#include "common/data/batch.h"
#include "common/data/drawn_images.h"
#include "common/device/fast_path.h"
#include "common/kernels/pixels/pixels.h"
#include "common/logging/journal.h"
#include "common/testing/gpu.h"
#include "common/testing/images.h"
#include "common/testing/temporary_folder.h"
#include "gtest/gtest.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/data/class_folders.h"

namespace trainmark::resnet {
namespace {

TEST(ResNetInputTest, TheDeviceAugmentsAsTheHostDoes) {
  const TemporaryFolder folder;
  ImageList list;
  BatchIds ids = {.epoch = 3};
  for (int i = 0; i < 16; ++i) {
    list.files.emplace_back(folder.Write(absl::StrCat(i), DrawImage({50 + i, 70}, Encoding::kPng)));
    ids.samples.push_back(i);
  }
  InputConfig config;
  config.set_size(32);
  Journal journal(nullptr);
  const auto load = [&](torch::Device device) {
    return ImageDataset(list, config, RandomKey(1, "test"), device, journal)
        .Load(ids)
        .value()
        .To(device);
  };
  for (const auto augmentation : {InputConfig::random_crop, InputConfig::shift}) {
    config.set_augmentation(augmentation);
    ChooseKernels(KernelChoice::kReference);
    const torch::Tensor expected = load(torch::kCPU)["pixels"].permute({0, 3, 1, 2});
    const torch::Device device = TestGpu();
    const Batch batch = load(device);
    ASSERT_TRUE(batch["mirror"].any().item<bool>());
    const torch::Tensor actual = NormalizePixels(batch["pixels"], batch["mirror"],
                                                 torch::zeros(3, device), torch::ones(3, device));
    EXPECT_LE(MaxPixelDifference(actual.cpu(), expected), 1);
  }
}

}  // namespace
}  // namespace trainmark::resnet
