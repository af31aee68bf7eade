// The limits that a container or a scheduler has set on this process through control groups.

#ifndef TRAINMARK_COMMON_BASE_CGROUP_H_
#define TRAINMARK_COMMON_BASE_CGROUP_H_

#include <cstdint>
#include <filesystem>
#include <optional>

namespace trainmark {

// The tightest among the process's groups and all groups above them, in version 1 or 2.
struct CgroupLimits {
  std::optional<double> cores;  // The processor time that it may use in a second.
  std::optional<int64_t> memory_bytes;
};

// `root` holds proc/ and sys/.
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root = "/");

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_CGROUP_H_
