#include "common/logging/progress_line.h"

#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(FormatBytesTest, TakesTheLargestUnitThatFits) {
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(1.5 * (1 << 20)), "1.5 MiB");
  EXPECT_EQ(FormatBytes(0x1p51), "2048.0 TiB");
}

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

TEST(ProgressLineTest, ThePaceIsOnTheLineAndOnABarThatFits) {
  ProgressLine line = {
      .step = 50,
      .last_step = 200,
      .steps_per_epoch = 100,
      .seconds = 10,
      .learning_rate = 0.1,
      .losses = {{"loss", 1.5}},
      .pace = Pace{{{kStepTime, 0.0125}, {kDataWait, 2e-5}}, 512, int64_t{3} << 29}};
  EXPECT_EQ(Format(line),
            "step 50/200  epoch 0.50  loss 1.5  lr 0.1  512.0 samples/s  ETA 0:30  25%  "
            "12.5 ms/step  data 0.02 ms  peak 1.50 GiB");
  EXPECT_EQ(FormatBar(line, 83),
            "[##......] 25% 50/200 loss 1.5 ETA 0:30 epoch 0.5 512/s 12.5ms data 0.02ms 1.5GiB");
  line.losses = {{"box", 1}, {"mask", 0.5}, {"total_loss", 1.5}};
  EXPECT_EQ(FormatBar(line, 42), "[##.......] 25% 50/200 loss 1.5 ETA 0:30");
  for (int columns = 1; columns < 200; ++columns)
    EXPECT_LT(FormatBar(line, columns).size(), columns);
}

TEST(ProgressLineTest, WholeFieldsAreDroppedOrWrapped) {
  constexpr std::string_view kLine = "step 1  top1 0.5  top5 0.9";
  EXPECT_EQ(DropFieldsToFit(kLine, 0), kLine);
  EXPECT_EQ(DropFieldsToFit(kLine, 17), "step 1  top1 0.5");
  EXPECT_EQ(DropFieldsToFit(kLine, 16), "step 1");
  EXPECT_EQ(WrapFieldsToFit(kLine, 16), "step 1\n  top1 0.5\n  top5 0.9");
  EXPECT_EQ(WrapFieldsToFit(kLine, 3), kLine);
}

TEST(ProgressLineTest, DurationsCarryIntoMinutesAndHours) {
  EXPECT_EQ(FormatDuration(59.6), "1:00");
  EXPECT_EQ(FormatDuration(100 * 3600 + 65), "100:01:05");
}

}  // namespace
}  // namespace trainmark
