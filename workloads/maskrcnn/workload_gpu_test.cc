#include "workloads/maskrcnn/workload.h"

#include "common/train/testing/step_suite.h"
#include "gtest/gtest.h"

namespace trainmark::maskrcnn {
namespace {

StepCase LikeTorchvision() {
  return {Definition(),
          {"model.geometry=torchvision", "model.backbone.norm=frozen",
           "model.rpn.share_proposals=false", "model.rpn.ignore_border_anchors=false",
           "model.mask_head.targets=bitmaps"}};
}

INSTANTIATE_TEST_SUITE_P(maskrcnn, StepTest,
                         testing::Values(StepCase{Definition()}, LikeTorchvision()));

}  // namespace
}  // namespace trainmark::maskrcnn
