#include "common/base/cgroup.h"

#include <optional>

#include "common/testing/temporary_folder.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(CgroupTest, TheTightestLimitOnTheWayUpCounts) {
  const TemporaryFolder root;
  root.Write("proc/self/cgroup", "0::/job/step/task\n");
  EXPECT_EQ(ReadCgroupLimits(root.path()).cores, std::nullopt);
  root.Write("sys/fs/cgroup/job/memory.max", "1000\n");
  root.Write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  root.Write("sys/fs/cgroup/job/step/memory.max", "2000\n");
  root.Write("sys/fs/cgroup/job/step/cpu.max", "250000 100000\n");
  root.Write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  root.Write("sys/fs/cgroup/other/memory.max", "10\n");
  EXPECT_EQ(ReadCgroupLimits(root.path()).memory_bytes, 1000);
  EXPECT_EQ(ReadCgroupLimits(root.path()).cores, 2.5);
}

TEST(CgroupTest, AContainerOfVersion1HasItsLimitsAtTheTop) {
  const TemporaryFolder root;
  root.Write("proc/self/cgroup", "5:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b\n");
  root.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  root.Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ReadCgroupLimits(root.path()).cores, std::nullopt);
  root.Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(ReadCgroupLimits(root.path()).cores, 0.5);
  EXPECT_EQ(ReadCgroupLimits(root.path()).memory_bytes, 4096);
}

}  // namespace
}  // namespace trainmark
