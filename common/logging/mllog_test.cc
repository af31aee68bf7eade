#include "common/logging/mllog.h"

#include <cmath>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

Json ValueAsRead(const Json& value) {
  const std::string line = FormatMllogLine({.key = "k", .value = value}, 0);
  EXPECT_EQ(line.find('\n'), line.size() - 1);
  return Json::parse(line.substr(line.find('{')))["value"];
}

TEST(MllogTest, ALineHasMlperfsFieldsAndItsCaller) {
  const MllogEvent event = {.type = MllogEvent::Type::kIntervalEnd,
                            .key = "run_stop",
                            .metadata = {{"status", "success"}}};
  EXPECT_THAT(
      FormatMllogLine(event, 1700000000123),
      testing::AllOf(
          testing::StartsWith(R"(:::MLLOG {"namespace": "", "time_ms": 1700000000123, )"
                              R"("event_type": "INTERVAL_END", "key": "run_stop", "value": null, )"
                              R"("metadata": {"file": "common/logging/mllog_test.cc", )"),
          testing::EndsWith(", \"status\": \"success\"}}\n")));
}

TEST(MllogTest, AnyValueIsValidJsonOnOneLine) {
  EXPECT_EQ(ValueAsRead(1e-7), 1e-7);
  EXPECT_EQ(ValueAsRead(0.1 + 0.2), 0.1 + 0.2);
  EXPECT_EQ(ValueAsRead(UINT64_MAX).get<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(ValueAsRead("a\n\"é\""), "a\n\"é\"");
  EXPECT_EQ(ValueAsRead("\xFF"), "\uFFFD");
  EXPECT_TRUE(ValueAsRead(NAN).is_null());
}

}  // namespace
}  // namespace trainmark
