#include "common/train/run/job.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "ATen/Context.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/data/data_cache.h"
#include "common/device/fast_path.h"
#include "common/device/precision.h"
#include "common/distributed/collectives/agreement.h"
#include "common/distributed/collectives/keep_alive.h"
#include "common/distributed/launch/discovery.h"
#include "common/train/context.h"
#include "common/train/run/environment.h"
#include "common/train/run/presets.h"
#include "common/train/run/saved_config.h"

namespace trainmark {
namespace {

AllowConfig EffectiveAllowConfig(const Request& request) {
  AllowConfig allow = request.config.Get<RunConfig>().allow();
  if (request.arguments.resume && Exists(request.arguments.out / kCheckpointsFolder)) {
    allow.set_odd_data(true);
    allow.set_overlapping_splits(true);
    allow.set_unfit_weights(true);
  }
  return allow;
}

// Returns an id that all processes of this launch share, or "". The processes of `prepare` never
// connect, so the id must come from the launcher. Only srun and mpirun give each launch a new id.
std::string IdOfLaunch() {
  const auto placement = DiscoverPlacement(EnvironmentVariables()).value_or(std::nullopt);
  const bool named =
      placement && (placement->launcher == "srun" || placement->launcher == "mpirun");
  return named ? placement->job : "";
}

void AnnounceFastPaths(const Request& request, torch::Device device, Journal& journal) {
  const std::vector<std::string> paths = FastPathsInUse(device);
  std::vector<std::string_view> notes;
  if (ActsAsGpu(device) && device.is_cpu()) notes.emplace_back("of an emulated GPU");
  if (!request.qualification.is_null()) {
    notes.emplace_back(request.qualification["source"] == "trials" ? "qualified just now"
                                                                   : "qualified earlier");
  }
  journal.Say(absl::StrCat("fast paths ", paths.empty() ? "none" : absl::StrJoin(paths, ", "),
                           notes.empty() ? "" : "  (" + absl::StrJoin(notes, ", ") + ")"));
  const FastPathsConfig config = request.config.Get<RunConfig>().fast_paths();
  for (const std::string& name : config.on()) {
    if (std::ranges::count(paths, name) > 0) continue;
    journal.Say(absl::StrCat(
        "warning: the fast path ", name,
        " is off: this workload, device or backend lacks it, or fast_paths.off names it"));
  }
  for (const std::string& name : config.off()) {
    if (std::ranges::count(AllFastPaths(), name, &FastPath::name) > 0) continue;
    journal.Say(
        absl::StrCat("warning: fast_paths.off names ", name, ", which this workload lacks"));
  }
}

absl::Status KeepFiles(const Workload& workload, const Path& folder) {
  TM_ASSIGN_OR_RETURN(const auto files, workload.FilesToKeep());
  for (const auto& [name, contents] : files) {
    const Path file = folder / name;
    if (Exists(file) && ReadFile(file).value_or("") != contents) {
      return BadInput("the run would replace %s; choose another --out", file.string());
    }
    TM_RETURN_IF_ERROR(CreateFolder(file.parent_path()));
    TM_RETURN_IF_ERROR(WriteFileAtomically(file, contents));
  }
  return absl::OkStatus();
}

}  // namespace

Job::Job(const Request& request, torch::Device device, Communicator& communicator, Journal& journal)
    : request_(request),
      runtime_(request.config.Get<RunConfig>(), device, communicator, journal),
      sharding_(ChooseSharding(request, DescribeDevices(request, device, communicator))),
      groups_(sharding_.mode == Sharding::none
                  ? nullptr
                  : std::make_unique<ShardingGroups>(communicator, sharding_.group_size)),
      context_(CreateContext()),
      id_(request.arguments.command == "prepare" ? IdOfLaunch() : "") {
  const RunRecord& record = runtime_.config.run();
  journal.Say(absl::StrFormat("%s %s  preset %s  seed %d", record.workload(), record.command(),
                              record.preset(), record.seed()));
  journal.Say(absl::StrFormat("device %s (%s)  ranks %d  threads %d  precision %s",
                              c10::DeviceTypeName(device.type(), /*lower_case=*/true),
                              runtime_.device_name, communicator.shard().world_size,
                              runtime_.threads, Precision::Value_Name(runtime_.precision)));
  AnnounceFastPaths(request, device, journal);
  journal.Say(absl::StrCat("data ", record.data().empty() ? "generated" : record.data(),
                           record.weights().empty() ? "" : "  weights ", record.weights()));
  workload_ = request.definition.create(context_);
}

WorkloadContext Job::CreateContext() {
  const auto data_cache = [this] {
    const bool prepares = request_.arguments.command == "prepare";
    return DataCache{request_.arguments.cache, runtime_.journal, id_,
                     /*verifies_whole_files=*/prepares};
  };
  return {.config = request_.config,
          .seed = runtime_.config.run().seed(),
          .device = runtime_.device,
          .data = runtime_.config.run().data(),
          .cache = request_.arguments.cache,
          .out = request_.arguments.out,
          .loader_threads = runtime_.loader_threads,
          .communicator = runtime_.communicator,
          .journal = runtime_.journal,
          .purpose = request_.arguments.purpose,
          .run_folder = [this] { return folder_path_; },
          .samples_per_pass = runtime_.samples_per_pass(),
          .allow = EffectiveAllowConfig(request_),
          .data_cache = data_cache,
          .weight_layout = ChooseWeightLayout()};
}

WeightLayout Job::ChooseWeightLayout() const {
  const torch::Dtype type = ActivationType(runtime_.precision);
  return {.mode = sharding_.mode,
          .groups = groups_.get(),
          // Without sharding, a CPU's kernels round the weights themselves.
          .type = groups_ || ActsAsGpu(runtime_.device) ? type : torch::kFloat,
          .has_gradients = request_.arguments.purpose.computes_gradients,
          .frozen_type = type,
          .in_fp8 = runtime_.precision == Precision::fp8};
}

absl::Status Job::Allocate() {
  if (request_.definition.model_size) runtime_.journal.Say(sharding_.Describe());
  TM_RETURN_IF_ERROR(workload_->Allocate());
  workload_->AddWeights(weights_);
  return absl::OkStatus();
}

absl::Status Job::LoadFrozenWeights() {
  TM_ASSIGN_OR_RETURN(frozen_from_, workload_->LoadFrozenWeights());
  return absl::OkStatus();
}

absl::Status Job::LoadInitialWeights() {
  const Path path = runtime_.config.run().weights();
  if (path.empty()) return workload_->LoadPretrained();
  if (path == frozen_from_) return absl::OkStatus();
  std::string config_text;
  State wanted = weights_;
  wanted.AddText(kConfigText, config_text);
  TM_RETURN_IF_ERROR(
      LoadWeights(path, wanted, runtime_.journal,
                  {request_.definition.weights_entry, request_.arguments.purpose.produces_weights,
                   runtime_.side_communicator.get()}));
  if (const std::optional<std::string> name = FindNonFinite(weights_, runtime_.communicator)) {
    return BadInput("%s: tensor %s is not finite", path.string(), *name);
  }
  if (config_text.empty()) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(const Config trained,
                      ParsePreset(request_.definition, config_text, path.string()));
  const std::vector<std::string> changes = request_.config.ChangesFrom(trained, Key::MODEL);
  const std::string& command = request_.arguments.command;
  if (!changes.empty() && (command == "eval" || command == "predict") &&
      !runtime_.config.allow().unfit_weights()) {
    return BadInput(
        "%s was trained with other settings; leave out --preset and these keys, or add "
        "allow.unfit_weights=true\n  %s",
        path.string(), absl::StrJoin(changes, "\n  "));
  }
  for (const std::string& change : changes) {
    runtime_.journal.Say(absl::StrCat("warning: changed since the weights were trained: ", change));
  }
  return absl::OkStatus();
}

absl::Status Job::ClaimRunFolder() {
  const auto claim = [&]() -> absl::StatusOr<std::string> {
    const RunRecord& record = runtime_.config.run();
    const std::string stem = absl::StrCat(
        record.workload(), "-", Path(record.preset()).stem().string(), "-", record.command());
    TM_ASSIGN_OR_RETURN(folder_,
                        RunFolder::Claim(request_.arguments.out, stem, request_.arguments.resume));
    return folder_->path();
  };
  TM_ASSIGN_OR_RETURN(folder_path_, runtime_.communicator.ShareFromLeader(
                                        runtime_.communicator.is_leader() ? claim() : ""));
  return absl::OkStatus();
}

absl::Status Job::BeginAttempt() {
  const std::string environment =
      ToText(DescribeEnvironment(runtime_.device, runtime_.threads, runtime_.communicator), 2);
  if (folder_ && context_.purpose.produces_weights && !Exists(folder_path_ / kConfigFile)) {
    TM_RETURN_IF_ERROR(KeepFiles(*workload_, folder_path_));
  }
  if (folder_) TM_RETURN_IF_ERROR(folder_->Begin(request_.config.ToText(), environment + "\n"));
  runtime_.communicator.Barrier();
  if (!IsFolder(folder_path_ / kLogsFolder)) {
    return BadInput(
        "cannot see the run folder %s; --out must be on a file system that all hosts share",
        folder_path_.string());
  }
  runtime_.journal.Say(absl::StrCat("run folder ", folder_path_.string()));
  return runtime_.journal.OpenFile(
      folder_path_ / kLogsFolder /
      absl::StrCat("rank-", runtime_.communicator.shard().rank, ".txt"));
}

absl::StatusOr<OpenedData> Job::OpenData(Splits splits) {
  if (runtime_.communicator.shard().world_size > 1) {
    id_ = runtime_.communicator.Broadcast(
        absl::StrCat(NowMilliseconds(), "-", std::random_device()()));
  }
  OpenedData data;
  TM_RETURN_IF_ERROR(RunWithKeepAlive(*runtime_.side_communicator, [&]() -> absl::Status {
    const Activity::Span span(runtime_.communicator.activity(), "opening the data",
                              Activity::kOpenEnded);
    TM_ASSIGN_OR_RETURN(static_cast<Data&>(data), workload_->OpenData(splits));
    data.fingerprint = absl::StrCat(data.training ? data.training->Fingerprint() : "", " ",
                                    data.validation ? data.validation->Fingerprint() : "");
    data.content_digest = Sha256()
                              .Add(data.training ? data.training->ContentDigest() : "")
                              .Add(" ")
                              .Add(data.validation ? data.validation->ContentDigest() : "")
                              .Finish();
    return absl::OkStatus();
  }));
  const auto size = [](const auto& split) { return split ? split->size() : 0; };
  TM_RETURN_IF_ERROR(
      CheckSame("the data",
                absl::StrFormat("%d training and %d validation samples, fingerprint %s %s",
                                size(data.training), size(data.validation),
                                data.Digest().substr(0, 12), data.content_digest.substr(0, 12)),
                runtime_.communicator));
  data.samples_were_read = runtime_.communicator.Max({data.samples_were_read})[0] != 0;
  return data;
}

}  // namespace trainmark
