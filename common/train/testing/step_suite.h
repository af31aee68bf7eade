// A parameterized test suite for the properties that every workload's training step needs on a GPU,
// such as never waiting for the device and being capturable. A workload's GPU test instantiates it:
//
//   INSTANTIATE_TEST_SUITE_P(name, StepTest, testing::Values(StepCase{Definition()}));

#ifndef TRAINMARK_COMMON_TRAIN_TESTING_STEP_SUITE_H_
#define TRAINMARK_COMMON_TRAIN_TESTING_STEP_SUITE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/train/loop/training_step.h"
#include "common/train/run/job.h"
#include "common/train/workload.h"
#include "gtest/gtest.h"

namespace trainmark {

struct StepCase {
  WorkloadDefinition workload;
  // Overrides of the preset `tiny`. Together, a workload's cases should call every operator that
  // its full-size presets call.
  std::vector<std::string> overrides = {};
};

class StepTest : public testing::TestWithParam<StepCase> {
 protected:
  // Builds the case's job and step, and calls `body` with them. Every GPU fast path is on unless
  // the `overrides` turn it off. Several `ranks` run in forked processes.
  static void WithStep(const std::vector<std::string>& overrides, torch::Device device,
                       absl::FunctionRef<void(Job&, TrainingStep&)> body, int ranks = 1);

  struct Outcome {
    std::vector<double> losses;
    std::string digest;  // A digest of all the state that a checkpoint would hold.
  };
  // Warms up and takes a few steps on the device under test.
  static Outcome Train(const std::vector<std::string>& overrides, bool captured);
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_TESTING_STEP_SUITE_H_
