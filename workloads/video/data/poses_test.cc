#include "workloads/video/data/poses.h"

#include <vector>

#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

TEST(PoseTableTest, ReadsWhatProgramsAndPeopleWrite) {
  const std::vector<Pose> expected = {{1.5, -2, 0.25}, {3, 4, -1}};
  for (const char* text : {"1.5,-2,0.25\n3,4,-1", "x,y,yaw\r\n1.5,-2,0.25,\r\n\r\n3,4,-1\r\n,,\r\n",
                           "X; Y; Yaw\n1,5; -2; 0,25\n3;4;-1", "1.5\t-2\t.25\n3\t4\t-1\n",
                           "# from a robot\n# x y yaw\n1.5e0  -2 0.25\n# a pause\n +3 4 -1\n",
                           ",\"yaw\",\"y\",\"x\",note\n0,0.25,-2,\"1.5\",\"a, b\"\n1,-1,4,3,\n"}) {
    EXPECT_EQ(ParsePoseTable(text), absl::StatusOr<std::vector<Pose>>(expected)) << text;
  }
}

TEST(PoseTableTest, NamesWhatIsWrong) {
  EXPECT_THAT(ParsePoseTable("x,y,heading\n1,2,3"), IsBadInputNaming("'yaw'"));
  EXPECT_THAT(ParsePoseTable("0,1,2,3"), IsBadInputNaming("without a header it needs three"));
  EXPECT_THAT(ParsePoseTable("1,2,3\n\n1,nan,3"), IsBadInputNaming("line 3: y is 'nan'"));
  EXPECT_THAT(ParsePoseTable("x,y,yaw\n1,5,2,3"), IsBadInputNaming("line 2: it has 4 fields"));
  EXPECT_THAT(ParsePoseTable("# theta,x,y\n1,2,3"), IsBadInputNaming("'yaw'"));
  EXPECT_THAT(ParsePoseTable("1,2,3\n#DIV/0!,2,3"), IsBadInputNaming("x is '#div/0!'"));
  EXPECT_THAT(ParsePoseTable("frame,x,y,yaw\n10,0,0,0\n2,0,0,0"), IsBadInputNaming("sort"));
  EXPECT_THAT(ParsePoseTable("x,y,yaw\n1,,3"), IsBadInputNaming("y is ''"));
}

}  // namespace
}  // namespace trainmark::video
