#include "common/train/run/sharding_choice.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/device/cuda.h"
#include "common/device/precision.h"
#include "common/logging/progress_line.h"
#include "common/train/run/run.pb.h"

namespace trainmark {
namespace {

using Assignments = std::vector<std::string>;

// The rest is left for the CUDA context, NCCL, the libraries and fragmentation.
constexpr double kUsableShare = 0.9;

double BytesOfDevice(const Request& request, torch::Device device, int ranks_on_host) {
  const DistributedConfig config = request.config.Get<RunConfig>().distributed();
  if (config.has_device_gigabytes()) return config.device_gigabytes() * kGiB;
  return device.is_cuda() ? cuda::MemoryBytes(device) : MemoryLimitBytes() / ranks_on_host;
}

int ValueBytes(Precision::Value precision, bool on_gpu) {
  if (precision == Precision::auto_) return on_gpu || HasNativeBfloat16() ? 2 : 4;
  return c10::elementSize(ActivationType(precision));
}

// Returns the modes and group sizes that `config` allows, from the least communication to the most.
std::vector<std::pair<Sharding::Mode, int>> Candidates(const DistributedConfig& config,
                                                       const Devices& devices) {
  const Sharding::Mode wanted = config.sharding();
  if (wanted == Sharding::none) return {{Sharding::none, 1}};
  std::vector<std::pair<Sharding::Mode, int>> candidates;
  if (wanted == Sharding::auto_) candidates.emplace_back(Sharding::none, 1);
  std::vector<int> sizes = {devices.ranks_per_host, devices.ranks};
  if (config.has_sharding_group()) sizes = {std::min(config.sharding_group(), devices.ranks)};
  for (const int size : sizes) {
    // A group of one rank saves nothing, so it is used only if there is no other choice.
    if (size == 1 && (wanted == Sharding::auto_ || size < sizes.back())) continue;
    for (const Sharding::Mode mode : {Sharding::optimizer, Sharding::full}) {
      if (wanted == mode || wanted == Sharding::auto_) candidates.emplace_back(mode, size);
    }
  }
  return candidates;
}

// Returns the plan for the request with some keys changed.
ShardingChoice PlanWith(const Request& request, const Devices& devices,
                        const Assignments& changes) {
  Config config = request.config;
  for (const std::string& assignment : changes) ABSL_CHECK_OK(config.Override(assignment));
  return ChooseSharding({request.definition, request.arguments, config, request.start_ms}, devices);
}

// Returns changes that save memory, the cheapest first. Of those for one key, later ones save more.
Assignments Remedies(const Request& request, const Devices& devices) {
  const auto run = request.config.Get<RunConfig>();
  Assignments remedies = {"distributed.sharding=optimizer", "distributed.sharding=full",
                          absl::StrCat("distributed.sharding_group=", devices.ranks)};
  const int64_t own_batch = run.global_batch_size() / devices.ranks;
  for (int64_t steps = run.accumulation_steps() + 1; steps <= std::min<int64_t>(own_batch, 1024);
       ++steps) {
    if (own_batch % steps == 0) remedies.push_back(absl::StrCat("accumulation_steps=", steps));
  }
  remedies.emplace_back("evaluation.samples_per_rank=1");
  remedies.emplace_back("checkpoint.background=false");
  if (!request.definition.saves_memory.empty()) remedies.push_back(request.definition.saves_memory);
  return remedies;
}

// Returns changes with which the run fits, of which none can be left out, or nullopt.
std::optional<Assignments> FindRemedy(const Request& request, const Devices& devices) {
  Assignments changes;
  const Assignments remedies = Remedies(request, devices);
  for (auto next = remedies.begin(); !PlanWith(request, devices, changes).fits(); ++next) {
    if (next == remedies.end()) return std::nullopt;
    const std::string key = next->substr(0, next->find('=') + 1);
    Assignments more = changes;
    std::erase_if(more, [&](const std::string& change) { return change.starts_with(key); });
    more.push_back(*next);
    if (PlanWith(request, devices, more).needed_bytes() <=
        PlanWith(request, devices, changes).needed_bytes()) {
      changes = more;
    }
  }
  for (size_t i = changes.size(); i-- > 0;) {
    Assignments fewer = changes;
    fewer.erase(fewer.begin() + i);
    if (PlanWith(request, devices, fewer).fits()) changes = fewer;
  }
  return changes;
}

std::string SuggestRemedy(const Request& request, Devices devices) {
  if (const auto changes = FindRemedy(request, devices)) {
    return "it would fit with " + absl::StrJoin(*changes, " ");
  }
  const int64_t batch = request.config.Get<RunConfig>().global_batch_size();
  for (int64_t ranks = devices.ranks + 1; ranks <= std::min<int64_t>(batch, 4096); ++ranks) {
    if (batch % ranks != 0) continue;
    devices.ranks = devices.ranks_per_host = ranks;
    if (const auto changes = FindRemedy(request, devices)) {
      return absl::StrCat("it would fit on ", ranks, " such devices",
                          changes->empty() ? "" : " with ", absl::StrJoin(*changes, " "));
    }
  }
  return "use larger devices, a smaller model or smaller samples";
}

}  // namespace

Devices DescribeDevices(const Request& request, torch::Device device, Communicator& communicator) {
  const auto [rank, ranks] = communicator.shard();
  const Shard local = communicator.rendezvous().local;
  const std::vector<int64_t> most = communicator.Max(
      {-std::llround(BytesOfDevice(request, device, local.world_size)), local.world_size,
       -local.world_size, local.rank != rank % local.world_size});
  const bool regular = most[1] == -most[2] && most[3] == 0 && ranks % local.world_size == 0;
  return {ranks, regular ? local.world_size : ranks, device.is_cuda(), -1.0 * most[0]};
}

Devices ImagineDevices(const Request& request, torch::Device device) {
  constexpr int kGpusPerHost = 8;
  const int ranks = request.arguments.nproc;
  const bool gpus =
      device.is_cuda() || request.config.Get<RunConfig>().distributed().has_device_gigabytes();
  return {ranks, gpus && ranks % kGpusPerHost == 0 ? kGpusPerHost : ranks, gpus,
          BytesOfDevice(request, device, ranks)};
}

std::string ShardingChoice::ToText() const {
  return absl::StrCat(Sharding::Mode_Name(mode),
                      mode == Sharding::none ? "" : absl::StrCat(" among ", group_size, " ranks"));
}

std::string ShardingChoice::Describe() const {
  return absl::StrFormat(
      "%d parameters  sharding %s  each device needs about %s of %s usable\n"
      "  = weights %s + gradients %s + optimizer %s + buffers %s + activations %s%s",
      parameters, ToText(), FormatBytes(needed_bytes()), FormatBytes(usable_bytes),
      FormatBytes(memory.weights), FormatBytes(memory.gradients), FormatBytes(memory.optimizer),
      FormatBytes(memory.buffers), FormatBytes(memory.activations),
      save_copy_bytes > 0 ? " + a copy for saves " + FormatBytes(save_copy_bytes) : "");
}

Json ShardingChoice::ToJson() const {
  Json bytes = Json::object();
  for (const auto& [name, value] :
       {std::pair("weights", memory.weights), std::pair("gradients", memory.gradients),
        std::pair("optimizer", memory.optimizer), std::pair("buffers", memory.buffers),
        std::pair("model_state", memory.model_state()),
        std::pair("activations", memory.activations), std::pair("save_copy", save_copy_bytes),
        std::pair("total", needed_bytes()), std::pair("usable", usable_bytes)}) {
    bytes[name] = std::llround(value);
  }
  return {{"parameters", parameters},
          {"sharding", Sharding::Mode_Name(mode)},
          {"sharding_group", group_size},
          {"fits", fits()},
          {"bytes", bytes}};
}

ShardingChoice ChooseSharding(const Request& request, const Devices& devices) {
  if (!request.definition.model_size) return {};
  const auto run = request.config.Get<RunConfig>();
  const Purpose& purpose = request.arguments.purpose;
  PassShape pass = {.samples = run.evaluation().samples_per_rank(),
                    .value_bytes = ValueBytes(run.precision(), devices.are_gpus),
                    .has_backward = false,
                    .on_gpu = devices.are_gpus,
                    .in_fp8 = run.precision() == Precision::fp8};
  ModelSize model = request.definition.model_size(request.config, pass);
  if (purpose.computes_gradients && !run.bench().input_only()) {
    const double evaluation = purpose.produces_weights ? model.activation_bytes : 0;
    pass.samples =
        std::max<int64_t>(run.global_batch_size() / (devices.ranks * run.accumulation_steps()), 1);
    pass.has_backward = true;
    model = request.definition.model_size(request.config, pass);
    // On a GPU, a captured graph keeps the training pass's memory during evaluation.
    model.activation_bytes = devices.are_gpus ? model.activation_bytes + evaluation
                                              : std::max(model.activation_bytes, evaluation);
  }
  const bool copies = !devices.are_gpus && purpose.produces_weights &&
                      run.checkpoint().background() && !run.checkpoint().weights_only();
  std::optional<ShardingChoice> smallest;
  for (const auto& [mode, size] : Candidates(run.distributed(), devices)) {
    const DeviceMemory memory = PlanMemory(model, pass, mode, size);
    // Only the first group saves, and the ranks of its host share the memory for that.
    const double savers = std::min(1.0 * size / devices.ranks_per_host, 1.0);
    const ShardingChoice plan = {mode, size, model.parameters(), memory,
                                 // The weights that are saved are those that have gradients.
                                 copies ? savers * (memory.gradients + memory.optimizer) : 0,
                                 kUsableShare * devices.bytes};
    if (plan.fits()) return plan;
    if (!smallest || plan.needed_bytes() < smallest->needed_bytes()) smallest = plan;
  }
  return *smallest;
}

absl::Status CheckModelFits(const Request& request, const Devices& devices) {
  const ShardingChoice plan = ChooseSharding(request, devices);
  if (plan.fits()) return absl::OkStatus();
  return BadInput("the run does not fit in memory; %s\n%s", SuggestRemedy(request, devices),
                  plan.Describe());
}

}  // namespace trainmark
