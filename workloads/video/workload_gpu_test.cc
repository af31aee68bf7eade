#include "workloads/video/workload.h"

#include "common/train/testing/step_suite.h"

namespace trainmark::video {
namespace {

StepCase LikeTheFullSizes() {
  return {Definition(),
          {"model.space=latents", "vae.widths=32,32", "model.patch=2", "model.prediction=noise",
           "model.learn_variance=true", "model.last_frame_skip=false", "model.recompute=true",
           "input.goals=2"}};
}

INSTANTIATE_TEST_SUITE_P(video, StepTest,
                         testing::Values(StepCase{Definition()},
                                         StepCase{Definition(), {"model.motion=true"}},
                                         LikeTheFullSizes()));

}  // namespace
}  // namespace trainmark::video
