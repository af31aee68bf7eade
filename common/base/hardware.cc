#include "common/base/hardware.h"

#include <unistd.h>

#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/files.h"

namespace trainmark {
namespace {

using Entries = std::vector<std::filesystem::directory_entry>;

constexpr std::string_view kProcessors = "/sys/devices/system/cpu";

std::string Read(const Path& file) {
  return std::string(absl::StripAsciiWhitespace(ReadFile(file).value_or("")));
}

std::string Caches() {
  std::vector<std::string> caches;
  for (const Path& cache : ListFolder(Path(kProcessors) / "cpu0/cache").value_or(Entries())) {
    if (!Exists(cache / "size")) continue;
    const std::string type = Read(cache / "type");
    const char* kind = type == "Data" ? "d" : type == "Instruction" ? "i" : "";
    caches.push_back(absl::StrCat("L", Read(cache / "level"), kind, " ", Read(cache / "size")));
  }
  return absl::StrJoin(caches, ", ");
}

std::string OperatingSystem() {
  const std::string release = Read("/etc/os-release");
  for (std::string_view line : absl::StrSplit(release, '\n')) {
    if (absl::ConsumePrefix(&line, "PRETTY_NAME=")) return absl::StrReplaceAll(line, {{"\"", ""}});
  }
  return "";
}

}  // namespace

Hardware DetectHardware() {
  Hardware hardware = {.caches = Caches(),
                       .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                       .operating_system = OperatingSystem()};
  std::set<std::string> sockets, cores;
  for (const Path& processor : ListFolder(kProcessors).value_or(Entries())) {
    if (!Exists(processor / "topology")) continue;
    sockets.insert(Read(processor / "topology/physical_package_id"));
    cores.insert(Read(processor / "topology/thread_siblings_list"));
    ++hardware.threads;
  }
  hardware.sockets = sockets.size();
  hardware.cores = cores.size();
  return hardware;
}

}  // namespace trainmark
