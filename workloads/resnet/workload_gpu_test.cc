#include "workloads/resnet/workload.h"

#include "common/train/step_suite.h"
#include "gtest/gtest.h"

namespace trainmark::resnet {
namespace {

INSTANTIATE_TEST_SUITE_P(resnet, StepTest, testing::Values(Definition()));

}  // namespace
}  // namespace trainmark::resnet
