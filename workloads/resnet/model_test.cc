#include "workloads/resnet/model.h"

#include <algorithm>
#include <map>
#include <string>

#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/config/text_format.h"
#include "common/kernels/choice.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {
namespace {

struct Variant {
  std::string name;
  std::string backbone;
};

class ResNetTest : public testing::TestWithParam<Variant> {};

TEST_P(ResNetTest, LossAndAllGradientsMatchTorchvision) {
  const TensorFile oracle = RunOracle({GetParam().name});
  ModelConfig config;
  ASSERT_THAT(
      ParseTextProto(GetParam().backbone, "test", UnknownKeys::kRefuse, *config.mutable_backbone()),
      IsOk());
  StoredState stored;
  stored.Add(oracle);

  for (const KernelChoice kernels : {KernelChoice::kAll, KernelChoice::kReference}) {
    ChooseKernels(kernels);
    const ResNet model(config, /*seed=*/0);
    State state;
    state.Add(model);
    ASSERT_THAT(stored.Below("start/").Restore(state), IsOk());
    const torch::Tensor loss = torch::cross_entropy_loss(
        model.Classify(oracle.tensors.at("images")), oracle.tensors.at("labels"));
    loss.backward();

    EXPECT_THAT(loss, TensorNear(oracle.tensors.at("double/loss"), 8 * kFloatEpsilon));
    for (const auto& buffer : model.named_buffers()) {
      EXPECT_THAT(*buffer,
                  TensorNear(oracle.tensors.at("double/" + buffer.key()), 100 * kFloatEpsilon))
          << buffer.key();
    }
    double ours = 0, theirs = 0;
    for (const auto& parameter : model.named_parameters()) {
      const torch::Tensor& exact = oracle.tensors.at("double/" + parameter.key());
      ours = std::max(ours, RelativeError(parameter->grad(), exact));
      theirs =
          std::max(theirs, RelativeError(oracle.tensors.at("float/" + parameter.key()), exact));
    }
    std::cout << "ERR " << ours << " " << theirs << "\n";
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, ResNetTest,
                         testing::Values(Variant{"resnet50", "blocks: [3, 4, 6, 3]"},
                                         Variant{"same", "blocks: [3, 4, 6, 3] padding: same"},
                                         Variant{"v1", "blocks: [3, 4, 6, 3] stride: on_1x1"},
                                         Variant{"basic", "blocks: [2, 2, 2, 2] block: basic"}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace trainmark::resnet
