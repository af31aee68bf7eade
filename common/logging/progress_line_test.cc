#include "common/logging/progress_line.h"

#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(ProgressLineTest, SpeedAndEtaCountOnlyThisProcesssSteps) {
  ProgressLine line = {.first_step = 900,
                       .step = 910,
                       .last_step = 1000,
                       .steps_per_epoch = 100,
                       .global_batch_size = 32,
                       .seconds = 20,
                       .learning_rate = 1e-7,
                       .losses = {{"loss", 1.5}}};
  EXPECT_EQ(Format(line),
            "step 910/1000  epoch 9.10  loss 1.5  lr 1e-07  16.0 samples/s  ETA 3:00");
  line.seconds = 0;
  EXPECT_EQ(Format(line), "step 910/1000  epoch 9.10  loss 1.5  lr 1e-07");
}

TEST(ProgressLineTest, DurationsCarryIntoMinutesAndHours) {
  EXPECT_EQ(FormatDuration(59.6), "1:00");
  EXPECT_EQ(FormatDuration(100 * 3600 + 65), "100:01:05");
}

}  // namespace
}  // namespace trainmark
