#include "common/train/environment.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/base/machine.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "common/distributed/gather_json.h"
#include "common/formats/hardware_json.h"
#include "common/train/run_folder.h"
#include "torch/version.h"

namespace trainmark {
namespace {

// Those that bear on speed or placement. A run folder is passed around, so it gets no others.
Json VariablesOfNote() {
  constexpr const char* kPrefixes[] = {"CUBLAS_",
                                       "CUDA_",
                                       "CUDNN_",
                                       "GLOO_",
                                       "KMP_",
                                       "MASTER_",
                                       "MKL_",
                                       "NCCL_",
                                       "OMP_",
                                       "ONEDNN_",
                                       "PYTORCH_",
                                       "TORCH_",
                                       "SLURM_JOB_ID",
                                       "SLURM_JOB_NODELIST",
                                       "SLURM_JOB_PARTITION",
                                       "SLURM_RESTART_COUNT",
                                       "SLURM_STEP_ID"};
  constexpr const char* kSecrets[] = {"KEY", "PASS", "SECRET", "TOKEN"};
  Json variables = Json::object();
  for (const auto& variable : EnvironmentVariables()) {
    const std::string& name = variable.first;
    const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
    const auto holds = [&](const char* word) { return absl::StrContains(name, word); };
    if (std::ranges::any_of(kPrefixes, starts) && std::ranges::none_of(kSecrets, holds)) {
      variables[name] = variable.second;
    }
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
