#include "workloads/resnet/workload.h"

#include "common/train/testing/step_suite.h"
#include "gtest/gtest.h"

namespace trainmark::resnet {
namespace {

StepCase LikeImagenet() {
  return {Definition(),
          {"optimizer.kind=lars", "label_smoothing=0.1", "model.backbone.stem=large",
           "model.backbone.block=bottleneck", "model.backbone.padding=same"}};
}

INSTANTIATE_TEST_SUITE_P(resnet, StepTest, testing::Values(StepCase{Definition()}, LikeImagenet()));

}  // namespace
}  // namespace trainmark::resnet
