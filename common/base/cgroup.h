// The limits that a container or a scheduler has set on this process through control groups.

#ifndef TRAINMARK_COMMON_BASE_CGROUP_H_
#define TRAINMARK_COMMON_BASE_CGROUP_H_

#include <cstdint>
#include <filesystem>
#include <optional>

namespace trainmark {

// The tightest limits among the process's cgroups (version 1 or 2) and all their ancestors. A field
// is empty if no cgroup sets that limit.
struct CgroupLimits {
  std::optional<double> cores;  // The CPU quota, in CPU seconds per second.
  std::optional<int64_t> memory_bytes;
};

// `root` is the folder that contains proc/ and sys/.
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root = "/");

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_CGROUP_H_
