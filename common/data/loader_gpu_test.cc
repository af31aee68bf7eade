#include <cstdint>
#include <memory>
#include <string>

#include "common/data/batch.h"
#include "common/data/dataset.h"
#include "common/data/loader.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "common/testing/gpu.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// Each sample is a megabyte of its own number.
class Slabs final : public Dataset {
 public:
  int64_t size() const override { return 400; }
  std::string Fingerprint() const override { return "slabs"; }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override {
    const torch::Tensor numbers = torch::tensor(ids.samples);
    return Batch{numbers, {{"slab", numbers.unsqueeze(1).repeat({1, 1 << 17})}}};
  }
};

TEST(PrefetchTest, ABatchStaysWholeUntilTheDeviceHasReadIt) {
  const torch::Device device = TestGpu();
  const Slabs slabs;
  const DistributedSampler sampler(std::make_shared<SequentialSampler>(slabs.size()), 4, {},
                                   LastBatch::kFill);
  Loader loader(slabs, sampler, {.end_step = 100, .threads = 4, .device = device});
  const torch::Tensor ballast = torch::ones({device.is_cuda() ? 4096 : 1, 4096}, device);
  const torch::Tensor wrong = torch::zeros({}, device);
  for (int64_t step = 0; !loader.done(); ++step) {
    const Batch uploaded = loader.Next().value();
    ASSERT_EQ(uploaded["slab"].device(), device);
    const Batch batch = uploaded.To(device);
    // This keeps the device behind the host, which frees each batch long before it is read.
    ballast.mm(ballast.t());
    const torch::Tensor ids = torch::arange(4 * step, 4 * step + 4, device);
    wrong.add_((batch["slab"] != ids.unsqueeze(1)).sum() + (batch.ids != ids).sum());
  }
  EXPECT_EQ(wrong.item<double>(), 0);
}

}  // namespace
}  // namespace trainmark
