#include "common/train/loop/evaluate.h"

#include <atomic>
#include <memory>
#include <stdexcept>
#include <vector>

#include "absl/time/clock.h"
#include "common/base/status.h"
#include "common/testing/ranks.h"
#include "common/train/evaluator.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

enum Fate { kSucceeds, kFails, kThrows, kIsDropped, kFates };

DeferredMetrics DeferredMetricsFor(int step, std::atomic<int>& ended) {
  return [step, &ended](const std::stop_token& stop) -> absl::StatusOr<Metrics> {
    do {
      absl::SleepFor(absl::Microseconds(step * step % 2000));
    } while (step % kFates == kIsDropped && !stop.stop_requested());
    ++ended;
    if (step % kFates == kFails) return BadInput("as asked");
    if (step % kFates == kThrows) throw std::runtime_error("as asked");
    return Metrics{{"slow", step}};
  };
}

TEST(PendingEvaluationTest, ManyAtOnceEachReachAllRanksOrStopWhenDropped) {
  constexpr int kCount = 128;
  OnRanks(3, [](Communicator& communicator) {
    std::atomic<int> ended = 0;
    std::vector<std::unique_ptr<PendingEvaluation>> all(kCount);
    for (int step = 0; step < kCount; ++step) {
      all[step] = std::make_unique<PendingEvaluation>(
          Evaluation{.step = step, .metrics = {{"fast", -step}}},
          communicator.is_leader() ? DeferredMetricsFor(step, ended) : nullptr);
    }
    for (int step = kCount - 1; step >= 0; --step) {
      const std::unique_ptr<PendingEvaluation> pending = std::move(all[step]);
      if (step % kFates == kIsDropped) {
        EXPECT_EQ(pending->busy(), communicator.is_leader());
        continue;
      }
      while (pending->busy(std::chrono::milliseconds(10))) continue;
      const absl::StatusOr<Evaluation> evaluation = pending->Collect(communicator);
      if (step % kFates == kSucceeds) {
        EXPECT_EQ(evaluation.value().metrics, (Metrics{{"fast", -step}, {"slow", step}}));
      } else {
        EXPECT_EQ(evaluation.status().message(), "as asked");
      }
    }
    EXPECT_EQ(ended, communicator.is_leader() ? kCount : 0);
  });
}

}  // namespace
}  // namespace trainmark
