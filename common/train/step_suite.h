// What the GPU path needs of every workload's step, as tests. A workload's gpu_test has the line
//   INSTANTIATE_TEST_SUITE_P(name, StepTest, testing::Values(StepCase{Definition()}));

#ifndef TRAINMARK_COMMON_TRAIN_STEP_SUITE_H_
#define TRAINMARK_COMMON_TRAIN_STEP_SUITE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/train/job.h"
#include "common/train/training_step.h"
#include "common/train/workload.h"
#include "gtest/gtest.h"

namespace trainmark {

struct StepCase {
  WorkloadDefinition workload;
  // To the preset `tiny`. Between them, the cases should call what the full-size presets call.
  std::vector<std::string> overrides = {};
};

class StepTest : public testing::TestWithParam<StepCase> {
 protected:
  // Calls `body` on the case, with every fast path of a GPU and then the `overrides`. Several
  // `ranks` are forked.
  static void WithStep(const std::vector<std::string>& overrides, torch::Device device,
                       absl::FunctionRef<void(Job&, TrainingStep&)> body, int ranks = 1);

  struct Outcome {
    std::vector<double> losses;
    std::string digest;  // Of all that a checkpoint would hold.
  };
  // Warms up and takes a few steps on the device under test.
  static Outcome Train(const std::vector<std::string>& overrides, bool captured);
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_STEP_SUITE_H_
