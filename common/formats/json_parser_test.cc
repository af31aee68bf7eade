#include "common/formats/json_parser.h"

#include <string>

#include "common/testing/status_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

std::string Nested(int depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST(JsonParserTest, TakesTheLimitAndNoMore) {
  EXPECT_EQ(ToText(ParseJson(Nested(kMaxJsonDepth)).value()), Nested(kMaxJsonDepth));
  EXPECT_THAT(ParseJson(Nested(kMaxJsonDepth + 1)).status(), IsBadInputNaming("100 deep"));
  EXPECT_THAT(ParseJson("[1,").status(), IsBadInputNaming("cut short", "line 1, column 4"));
}

TEST(JsonParserTest, BracketsInTextDoNotCount) {
  EXPECT_THAT(ParseJson(R"("\")" + Nested(1000) + "\"").status(), IsOk());
  EXPECT_THAT(ParseJson(R"(["\\", )" + Nested(1000) + "]").status(), IsBadInputNaming("deep"));
}

}  // namespace
}  // namespace trainmark
