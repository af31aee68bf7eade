#include "common/base/cgroup.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace trainmark {
namespace {

template <typename Number>
void Tighten(std::optional<Number>& limit, Number value) {
  limit = std::min(limit.value_or(value), value);
}

// Lowers `limits` to the limits of one cgroup. The file of an unset limit contains "max" or -1.
void AddLimitsOf(const std::filesystem::path& group, CgroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (int64_t bytes = 0; std::ifstream(group / name) >> bytes && bytes > 0) {
      Tighten(limits.memory_bytes, bytes);
    }
  }
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) Tighten(limits.cores, quota / period);
}

}  // namespace

CgroupLimits ReadCgroupLimits(const std::filesystem::path& root) {
  CgroupLimits limits;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "<number>:<controllers>:<path>". Version 2 names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    // In a container the path may not exist. The container's limits are then in the top folder.
    std::filesystem::path group = root / "sys/fs/cgroup" / fields[1];
    AddLimitsOf(group, limits);
    for (const auto& name : std::filesystem::path(fields[2]).relative_path()) {
      AddLimitsOf(group /= name, limits);
    }
  }
  return limits;
}

}  // namespace trainmark
