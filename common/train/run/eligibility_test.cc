#include "common/train/run/eligibility.h"

#include "common/train/run/request.h"
#include "common/train/run/run.pb.h"
#include "common/train/workload.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(ClockRulesTest, EachBreachIsAReason) {
  const WorkloadDefinition workload = {.mlperf = {.benchmarks = {Benchmark{}}}};
  const Config config({RunConfig::descriptor()});
  Arguments arguments = {.cache_cleared = true};
  const Request request = {workload, arguments, config, /*start_ms=*/1000};
  const auto only = [](const char* words) {
    return testing::ElementsAre(testing::HasSubstr(words));
  };
  EXPECT_THAT(BrokenClockRules(request, 1'800'999, false), testing::IsEmpty());
  EXPECT_THAT(BrokenClockRules(request, 1'801'000, false), only("30 minutes"));
  EXPECT_THAT(BrokenClockRules(request, 2000, true), only("read before run_start"));
  arguments.cache_cleared = false;
  EXPECT_THAT(BrokenClockRules(request, 2000, false), only("not flushed"));
}

}  // namespace
}  // namespace trainmark
