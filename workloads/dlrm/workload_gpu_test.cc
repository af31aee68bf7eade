#include "workloads/dlrm/workload.h"

#include "common/train/testing/step_suite.h"
#include "gtest/gtest.h"

namespace trainmark::dlrm {
namespace {

StepCase LikeTerabyte() {
  return {Definition(), {"model.interaction=dot", "model.multi_hot=1", "optimizer.kind=sgd"}};
}

INSTANTIATE_TEST_SUITE_P(dlrm, StepTest, testing::Values(StepCase{Definition()}, LikeTerabyte()));

}  // namespace
}  // namespace trainmark::dlrm
