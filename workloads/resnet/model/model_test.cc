#include "workloads/resnet/model/model.h"

#include <string>

#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/config/text_format.h"
#include "common/device/fast_path.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {
namespace {

// A few roundings in each of a hundred layers, forward and backward.
constexpr double kTolerance = 1024 * kFloatEpsilon;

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
    ASSERT_THAT(stored.UnderPrefix("start/").Restore(state), IsOk());
    const torch::Tensor loss = torch::cross_entropy_loss(
        model.Classify(oracle.tensors.at("images")), oracle.tensors.at("labels"));
    loss.backward();

    EXPECT_THAT(loss, TensorNear(oracle.tensors.at("loss"), 8 * kFloatEpsilon));
    for (const auto& buffer : model.named_buffers()) {
      EXPECT_THAT(*buffer, TensorNear(oracle.tensors.at(buffer.key()), kTolerance)) << buffer.key();
    }
    for (const auto& parameter : model.named_parameters()) {
      EXPECT_THAT(parameter->grad(), TensorNear(oracle.tensors.at(parameter.key()), kTolerance))
          << parameter.key();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, ResNetTest,
                         testing::Values(Variant{"resnet50", "blocks: [3, 4, 6, 3]"},
                                         Variant{"same", "blocks: [2, 2, 1, 1] padding: same"},
                                         Variant{"v1", "blocks: [2, 2, 1, 1] stride: on_1x1"},
                                         Variant{"basic", "blocks: [2, 2, 2, 2] block: basic"}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace trainmark::resnet
