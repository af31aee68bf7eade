#include "common/train/environment.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/machine.h"
#include "common/base/secrets.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "common/distributed/gather_json.h"
#include "common/formats/hardware_json.h"
#include "common/train/run_folder.h"
#include "torch/version.h"

namespace trainmark {
namespace {

// A run folder is passed around, so it gets only variables that are known to be harmless.
Json VariablesOfNote() {
  Json variables = Json::object();
  for (const auto& [name, value] : EnvironmentVariables()) {
    if (IsSafeToRecord(name)) variables[name] = HideUrlPasswords(value);
  }
  return variables;
}

Json DescribeRank(torch::Device device, int threads, const Meeting& meeting) {
  utsname system = {};
  uname(&system);
  return {{"rank", meeting.shard.rank},
          {"local_rank", meeting.local.rank},
          {"host", HostName()},
          {"process", getpid()},
          {"kernel", absl::StrCat(system.sysname, " ", system.release)},
          {"processor", ProcessorName()},
          {"cores", CoreList()},
          {"threads", threads},
          {"memory_bytes", MemoryLimitBytes()},
          {"device", device.str()},
          {"device_name", DeviceName(device)}};
}

}  // namespace

Json DescribeEnvironment(torch::Device device, int threads, Communicator& communicator) {
  const Meeting& meeting = communicator.meeting();
  const Json ranks = GatherJson(DescribeRank(device, threads, meeting), communicator);
  Json software = {{"compiler", __VERSION__}, {"libtorch", TORCH_VERSION}};
  if (device.is_cuda()) software.update(cuda::LibraryVersions());
  return {{"format_version", kRunFolderFormatVersion},
          {"started", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone())},
          {"launcher", meeting.launcher},
          {"software", software},
          {"variables", VariablesOfNote()},
          {"hardware", ToJson(ExamineHardware())},
          {"ranks", ranks}};
}

}  // namespace trainmark
