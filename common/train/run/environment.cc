#include "common/train/run/environment.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/hardware.h"
#include "common/base/machine.h"
#include "common/base/secrets.h"
#include "common/base/version.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "common/distributed/collectives/gather_json.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/formats/hardware_json.h"
#include "common/train/run/run_folder.h"
#include "torch/version.h"

namespace trainmark {
namespace {

// Run folders get shared with other people, so only variables known to hold no secret are recorded.
Json RecordableVariables() {
  Json variables = Json::object();
  for (const auto& [name, value] : EnvironmentVariables()) {
    if (IsSafeToRecord(name)) variables[name] = HideUrlPasswords(value);
  }
  return variables;
}

Json DescribeRank(torch::Device device, int threads, const Rendezvous& rendezvous) {
  utsname system = {};
  uname(&system);
  return {{"rank", rendezvous.shard.rank},
          {"local_rank", rendezvous.local.rank},
          {"host", HostName()},
          {"process", getpid()},
          {"kernel", absl::StrCat(system.sysname, " ", system.release)},
          {"processor", ProcessorName()},
          {"cores", CpuAffinityList()},
          {"threads", threads},
          {"memory_bytes", MemoryLimitBytes()},
          {"device", device.str()},
          {"device_name", DeviceName(device)}};
}

}  // namespace

Json DescribeEnvironment(torch::Device device, int threads, Communicator& communicator) {
  const Rendezvous& rendezvous = communicator.rendezvous();
  const Json ranks = GatherJson(DescribeRank(device, threads, rendezvous), communicator);
  Json software = {
      {"trainmark", VersionAndCommit()}, {"compiler", __VERSION__}, {"libtorch", TORCH_VERSION}};
  if (device.is_cuda()) software.update(cuda::LibraryVersions());
  return {{"format_version", kRunFolderFormatVersion},
          {"started", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone())},
          {"launcher", rendezvous.launcher},
          {"software", software},
          {"variables", RecordableVariables()},
          {"hardware", ToJson(DetectHardware())},
          {"ranks", ranks}};
}

}  // namespace trainmark
