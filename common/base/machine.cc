#include "common/base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/base/cgroup.h"

namespace trainmark {
namespace {

// Returns the value on the first line of the form "<name>: <value>" in `file`.
std::string FieldOf(const char* file, std::string_view name) {
  std::ifstream description(file);
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with(name)) {
      return std::string(absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
    }
  }
  return "";
}

using CoreSet = std::array<cpu_set_t, 8>;  // Room for 8,192 processors.

}  // namespace

std::vector<int> UsableCoreNumbers() {
  CoreSet cores;
  ABSL_PCHECK(sched_getaffinity(0, sizeof cores, cores.data()) == 0);
  std::vector<int> numbers;
  for (size_t core = 0; core < 8 * sizeof cores; ++core) {
    if (CPU_ISSET_S(core, sizeof cores, cores.data())) numbers.push_back(core);
  }
  return numbers;
}

int UsableCores() {
  const double allowed = UsableCoreNumbers().size();
  return std::ceil(std::min(allowed, ReadCgroupLimits().cores.value_or(allowed)));
}

void PinToCoreSlice(int index, int count) {
  const std::vector<int> numbers = UsableCoreNumbers();
  const int size = numbers.size() / count;
  if (size == 0 || index >= count) return;
  CoreSet share = {};
  for (int i = 0; i < size; ++i) CPU_SET_S(numbers[index * size + i], sizeof share, share.data());
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    sched_setaffinity(std::stoi(thread.path().filename()), sizeof share, share.data());
  }
}

std::string CpuAffinityList() { return FieldOf("/proc/self/status", "Cpus_allowed_list"); }

std::string HostName() {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  return name;
}

Variables EnvironmentVariables() {
  Variables variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.insert(absl::StrSplit(*variable, absl::MaxSplits('=', 1)));
  }
  return variables;
}

std::string ProcessorName() {
  const std::string name = FieldOf("/proc/cpuinfo", "model name");
  return name.empty() ? "unnamed processor" : name;
}

bool HasNativeBfloat16() { return __builtin_cpu_supports("avx512bf16"); }

int64_t MemoryLimitBytes() {
  const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, ReadCgroupLimits().memory_bytes.value_or(physical));
}

ResourceUsage ProcessResourceUsage() {
  rusage usage = {};
  ABSL_PCHECK(getrusage(RUSAGE_SELF, &usage) == 0);
  // ru_maxrss would start from the size of the program that launched this one.
  const std::string kibibytes = FieldOf("/proc/self/status", "VmHWM");
  return {.peak_resident_bytes = std::strtoll(kibibytes.c_str(), nullptr, 10) * 1024,
          .page_faults = usage.ru_minflt + usage.ru_majflt};
}

int64_t NowMilliseconds() {
  using std::chrono::steady_clock;
  static const auto offset =
      std::chrono::system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch();
  return (steady_clock::now().time_since_epoch() + offset) / std::chrono::milliseconds(1);
}

}  // namespace trainmark
