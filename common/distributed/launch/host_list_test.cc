#include "common/distributed/launch/host_list.h"

#include "common/testing/status_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(HostListTest, TakesTheFirstOfEachRange) {
  EXPECT_THAT(FirstHost("login.example"), IsOkAndHolds("login.example"));
  EXPECT_THAT(FirstHost("gpu[03-05,09]"), IsOkAndHolds("gpu03"));
  EXPECT_THAT(FirstHost("gpu[7,9],cpu1"), IsOkAndHolds("gpu7"));
  EXPECT_THAT(FirstHost("a-1,b[2-3]"), IsOkAndHolds("a-1"));
  EXPECT_THAT(FirstHost("r[1-2]n[07-08]-ib"), IsOkAndHolds("r1n07-ib"));
}

TEST(HostListTest, RefusesWhatIsNoList) {
  for (const char* list : {"", ",a", "gpu[", "gpu[]", "gpu[03-05", "gpu]", "gpu[a]", "a b"}) {
    EXPECT_THAT(FirstHost(list), IsBadInputNaming("no list of hosts")) << list;
  }
}

}  // namespace
}  // namespace trainmark
