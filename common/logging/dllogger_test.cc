#include "common/logging/dllogger.h"

#include <cmath>

#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(DlloggerTest, SmallAndNonFiniteValuesStayWhatTheyAreInValidJson) {
  const Json data = ToJson({{"a", 1e-7}, {"b", INFINITY}, {"c", -INFINITY}, {"d", NAN}});
  EXPECT_EQ(FormatDlloggerData({500, 2000}, {1, 20}, data),
            R"(DLLL {"timestamp":"2.000","datetime":"1970-01-01 00:00:02.000000",)"
            R"("elapsedtime":"1.500","type":"LOG","step":[1,20],)"
            R"("data":{"a":1e-07,"b":"Infinity","c":"-Infinity","d":"NaN"}})"
            "\n");
}

}  // namespace
}  // namespace trainmark
