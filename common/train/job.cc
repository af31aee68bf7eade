#include "common/train/job.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "ATen/Context.h"
#include "ATen/Parallel.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/data/data_cache.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/device/graph.h"
#include "common/distributed/agreement.h"
#include "common/distributed/discovery.h"
#include "common/distributed/patience.h"
#include "common/kernels/arena_allocator.h"
#include "common/optim/precision.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/grouped_sampler.h"
#include "common/samplers/sampler.h"
#include "common/train/environment.h"
#include "common/train/presets.h"
#include "common/train/saved_config.h"

namespace trainmark {
namespace {

int ShareOr(int chosen, int cores, const Communicator& communicator, int most) {
  return chosen > 0 ? chosen : std::clamp(cores / communicator.meeting().ranks_on_cores, 1, most);
}

void SetUpLibTorch(const RunConfig& config, int threads, bool can_capture) {
  at::set_num_threads(threads);
  AllocateTensorsFromArena();
  FastPathsConfig exceptions = config.fast_paths();
  if (!can_capture) exceptions.add_off(kGraph.name());
  ChooseKernels(config.kernels() == RunConfig::all         ? KernelChoice::kAll
                : config.kernels() == RunConfig::reference ? KernelChoice::kReference
                                                           : KernelChoice::kAuto,
                exceptions);
  at::Context& context = at::globalContext();
  context.setBenchmarkCuDNN(!config.deterministic());
  context.setDeterministicAlgorithms(config.deterministic(), /*warn_only=*/false);
  context.setDeterministicFillUninitializedMemory(false);
  if (config.deterministic()) setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", /*overwrite=*/0);
}

AllowConfig Allowances(const Request& request) {
  AllowConfig allow = request.config.Get<RunConfig>().allow();
  if (request.arguments.resume && Exists(request.arguments.out / kCheckpointsFolder)) {
    allow.set_odd_data(true);
    allow.set_overlapping_splits(true);
    allow.set_unfit_weights(true);
  }
  return allow;
}

// The processes of `prepare` never meet. Only these launchers name each launch anew.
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

}  // namespace

std::string OpenedData::Digest() const { return Sha256().Add(fingerprint).Finish(); }

Job::Job(const Request& request, torch::Device device, Communicator& communicator, Journal& journal)
    : request_(request),
      config_(request.config.Get<RunConfig>()),
      device_(device),
      device_name_(DeviceName(device)),
      precision_(SelectPrecision(config_.precision(), device)),
      // LibTorch's count leaves out hyperthreads and follows OMP_NUM_THREADS.
      threads_(ShareOr(config_.threads(), std::min(at::get_num_threads(), UsableCores()),
                       communicator, UsableCores())),
      loader_threads_(ShareOr(config_.loader().threads(), UsableCores(), communicator, 16)),
      communicator_(communicator),
      side_(communicator.ForAnotherThread("side")),
      journal_(journal),
      id_(request.arguments.command == "prepare" ? IdOfLaunch() : "") {
  SetUpLibTorch(config_, threads_, communicator.CanBeCaptured(device));
  const RunRecord& record = config_.run();
  journal.Say(absl::StrFormat("%s %s  preset %s  seed %d", record.workload(), record.command(),
                              record.preset(), record.seed()));
  journal.Say(absl::StrFormat("device %s (%s)  ranks %d  threads %d  precision %s",
                              c10::DeviceTypeName(device.type(), /*lower_case=*/true), device_name_,
                              communicator.shard().world_size, threads_,
                              Precision::Value_Name(precision_)));
  AnnounceFastPaths(request, device, journal);
  journal.Say(absl::StrCat("data ", record.data().empty() ? "generated" : record.data(),
                           record.weights().empty() ? "" : "  weights ", record.weights()));
  const int64_t passes = communicator.shard().world_size * config_.accumulation_steps();
  workload_ = request.definition.create(
      {.config = request.config,
       .seed = record.seed(),
       .device = device,
       .data = record.data(),
       .cache = request.arguments.cache,
       .out = request.arguments.out,
       .loader_threads = loader_threads_,
       .communicator = communicator,
       .journal = journal,
       .inference = request.arguments.inference,
       .run_folder = [this] { return folder_path_; },
       .samples_per_pass = config_.global_batch_size() / passes,
       .allow = Allowances(request),
       .data_cache =
           [this] {
             return DataCache{request_.arguments.cache, journal_, id_,
                              /*verifies_whole_files=*/request_.arguments.command == "prepare"};
           }});
}

absl::Status Job::Allocate() {
  TM_RETURN_IF_ERROR(workload_->Allocate());
  workload_->AddWeights(weights_);
  return absl::OkStatus();
}

absl::Status Job::LoadInitialWeights() {
  const Path path = config_.run().weights();
  if (path.empty()) return workload_->LoadPretrained();
  std::string config_text;
  State wanted = weights_;
  wanted.AddText(kConfigText, config_text);
  TM_RETURN_IF_ERROR(LoadWeights(path, wanted, journal_, request_.definition.weights_entry));
  if (const std::optional<std::string> name = FindNonFinite(weights_, communicator_)) {
    return BadInput("%s: tensor %s is not finite", path.string(), *name);
  }
  if (config_text.empty()) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(const Config trained,
                      ParsePreset(request_.definition, config_text, path.string()));
  const std::vector<std::string> changes = request_.config.ChangesFrom(trained, Key::MODEL);
  const std::string& command = request_.arguments.command;
  if (!changes.empty() && (command == "eval" || command == "predict") &&
      !config_.allow().unfit_weights()) {
    return BadInput(
        "%s was trained with other settings; leave out --preset and these keys, or add "
        "allow.unfit_weights=true\n  %s",
        path.string(), absl::StrJoin(changes, "\n  "));
  }
  for (const std::string& change : changes) {
    journal_.Say(absl::StrCat("warning: changed since the weights were trained: ", change));
  }
  return absl::OkStatus();
}

absl::Status Job::ClaimRunFolder() {
  const auto claim = [&]() -> absl::StatusOr<std::string> {
    const RunRecord& record = config_.run();
    const std::string stem = absl::StrCat(
        record.workload(), "-", Path(record.preset()).stem().string(), "-", record.command());
    TM_ASSIGN_OR_RETURN(folder_,
                        RunFolder::Claim(request_.arguments.out, stem, request_.arguments.resume));
    return folder_->path();
  };
  TM_ASSIGN_OR_RETURN(folder_path_,
                      communicator_.ShareFromLeader(communicator_.is_leader() ? claim() : ""));
  return absl::OkStatus();
}

absl::Status Job::BeginAttempt() {
  const std::string environment = ToText(DescribeEnvironment(device_, threads_, communicator_), 2);
  if (folder_) TM_RETURN_IF_ERROR(folder_->Begin(request_.config.ToText(), environment + "\n"));
  communicator_.Barrier();
  if (!IsFolder(folder_path_ / kLogsFolder)) {
    return BadInput(
        "cannot see the run folder %s; --out must be on a file system that all hosts share",
        folder_path_.string());
  }
  journal_.Say(absl::StrCat("run folder ", folder_path_.string()));
  return journal_.OpenFile(folder_path_ / kLogsFolder /
                           absl::StrCat("rank-", communicator_.shard().rank, ".txt"));
}

absl::StatusOr<OpenedData> Job::OpenData(Splits splits) {
  if (communicator_.shard().world_size > 1) {
    id_ = communicator_.Broadcast(absl::StrCat(NowMilliseconds(), "-", std::random_device()()));
  }
  OpenedData data;
  TM_RETURN_IF_ERROR(Patiently(*side_, [&]() -> absl::Status {
    const Activity::Span span(communicator_.activity(), "opening the data", Activity::kOpenEnded);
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
                communicator_));
  data.samples_were_read = communicator_.Max({data.samples_were_read})[0] != 0;
  return data;
}

DistributedSampler Job::TrainingOrder(const Dataset& dataset) const {
  const int64_t size = config_.global_batch_size();
  const std::shared_ptr<const Sampler> order = dataset.Order(config_.run().seed(), size);
  std::vector<int> groups = dataset.Groups();
  if (groups.empty())
    return DistributedSampler(order, size, communicator_.shard(), LastBatch::kFill);
  return DistributedGroupedSampler(order, std::move(groups), size, communicator_.shard(),
                                   LastBatch::kFill);
}

Loader Job::LoadTraining(const Dataset& dataset, int64_t first_step, int64_t end_step) const {
  return Loader(dataset, TrainingOrder(dataset), LoaderOptions(first_step, end_step));
}

absl::StatusOr<Batch> Job::NextBatch(Loader& loader) const {
  const Activity::Span span(communicator_.activity(), "waiting for input", Activity::kBrief);
  return loader.Next();
}

DistributedSampler Job::ValidationOrder(int64_t samples) const {
  const Shard shard = communicator_.shard();
  return DistributedSampler(std::make_shared<SequentialSampler>(samples),
                            config_.evaluation().samples_per_rank() * shard.world_size, shard,
                            LastBatch::kShort);
}

Loader Job::LoadValidation(const Dataset& dataset) const {
  const DistributedSampler sampler = ValidationOrder(dataset.size());
  return Loader(dataset, sampler, LoaderOptions(0, sampler.steps_per_epoch()));
}

Loader::Options Job::LoaderOptions(int64_t first_step, int64_t end_step) const {
  return {first_step, end_step, loader_threads_, config_.loader().prefetch(), device_};
}

Batch Job::GenerateBatch(int64_t size, int64_t number) const {
  const std::unique_ptr<Dataset> data = workload_->GenerateData();
  const std::vector<int> groups = data->Groups();
  const std::set<int> kinds(groups.begin(), groups.end());
  const int group = kinds.empty() ? 0 : *std::next(kinds.begin(), number % kinds.size());
  BatchIds ids;
  for (int64_t i = number * size; std::ssize(ids.samples) < size; ++i) {
    const int64_t sample = i % data->size();
    if (groups.empty() || groups[sample] == group) ids.samples.push_back(sample);
  }
  return data->Load(ids).value().To(device_);
}

std::vector<Batch> Job::GenerateEachShape(int64_t size) const {
  const std::unique_ptr<Dataset> data = workload_->GenerateData();
  std::map<int, int64_t> examples;
  for (int64_t sample = 0; const int group : data->Groups()) examples.emplace(group, sample++);
  // A CPU keeps nothing that depends on the shape.
  if (examples.empty() || !ActsAsGpu(device_)) return {GenerateBatch(size)};
  std::vector<Batch> batches;
  batches.reserve(examples.size());
  for (const auto& [group, sample] : examples) {
    batches.push_back(data->Load({.samples = std::vector(size, sample)}).value().To(device_));
  }
  return batches;
}

void Job::BroadcastBuffers() {
  for (const torch::Tensor& buffer : workload_->model().buffers()) communicator_.Broadcast(buffer);
}

}  // namespace trainmark
