#include "workloads/dlrm/placement.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/device/cuda.h"
#include "common/distributed/agreement.h"
#include "common/train/run.pb.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/memory.h"
#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {
namespace {

// Ranks on one host share its memory. With GPUs, it holds only what a save copies.
absl::Status CheckHost(const WorkloadContext& context, const std::vector<Footprint>& footprints) {
  const std::string host = HostName();
  const std::vector<std::string> hosts = context.communicator.Gather(host);
  double needed = 0;
  double copy = 0;
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    if (hosts[rank] != host) continue;
    needed += footprints[rank].copy + (context.device.is_cpu() ? footprints[rank].total() : 0);
    copy += context.device.is_cpu() ? footprints[rank].copy : 0;
  }
  return CheckFits(needed, copy, MemoryLimitBytes(), "this host");
}

// Up to a rank's `share` of the batch, summing a whole table's gradient sends no more than
// exchanging its sums.
int64_t MostRowsToReplicate(const ShardingConfig& sharding, int64_t share) {
  return sharding.has_replicate_up_to_rows() ? sharding.replicate_up_to_rows() : share;
}

}  // namespace

absl::StatusOr<Plan> PlaceTables(const WorkloadContext& context) {
  const auto run = context.config.Get<RunConfig>();
  const auto config = context.config.Get<DlrmConfig>();
  const Shape shape(config.model());
  const auto [rank, ranks] = context.communicator.shard();
  const int64_t share = run.global_batch_size() / ranks;
  Plan plan(shape, ranks, MostRowsToReplicate(config.sharding(), share));

  const bool saves = run.run().command() == "train";
  const bool training = saves || (run.run().command() == "bench" && !context.inference);
  const std::vector<Footprint> footprints = Footprints(
      shape, plan,
      {.adagrad = config.optimizer().kind() == OptimizerConfig::adagrad,
       .copy_for_saves = saves && (run.checkpoint().background() || context.device.is_cuda()),
       .fused_update = IsFused(shape.width, context.device),
       .training_batch = training ? share / run.accumulation_steps() : 0,
       .evaluation_batch = training && !saves ? 0 : run.evaluation().samples_per_rank()});
  for (const std::string& line : Describe(plan, footprints)) context.journal.Say(line);

  absl::Status fits = CheckHost(context, footprints);
  if (const Footprint& own = footprints[rank]; context.device.is_cuda()) {
    // The rest is for CUDA, NCCL and the gaps between tensors.
    const double usable = 0.95 * cuda::MemoryBytes(context.device);
    fits.Update(CheckFits(own.total(), 0, usable, "the usable part of the GPU"));
  }
  TM_RETURN_IF_ERROR(AllOk(fits, context.communicator));
  return plan;
}

Miniature ShrinkTables(const Config& config, int ranks) {
  constexpr int64_t kMostFloatsOnRank = 1 << 27;
  const auto dlrm = config.Get<DlrmConfig>();
  const Shape shape(dlrm.model());
  const int64_t share = config.Get<RunConfig>().global_batch_size() / ranks;
  const int64_t replicated = ranks > 1 ? MostRowsToReplicate(dlrm.sharding(), share) : 0;
  int64_t floats = 0;
  for (const Shape::Table& table : shape.tables) floats += table.rows * shape.width;
  const int64_t factor = DivideRoundingUp(floats / ranks + 1, kMostFloatsOnRank);
  std::vector<int64_t> rows;
  rows.reserve(shape.tables.size());
  for (const Shape::Table& table : shape.tables) {
    rows.push_back(table.rows <= replicated ? table.rows
                                            : std::max(table.rows / factor, replicated + 1));
  }
  return {.overrides = {"model.table_rows=" + absl::StrJoin(rows, ","),
                        absl::StrCat("sharding.replicate_up_to_rows=", replicated)},
          .samples = std::max(1024 / ranks, 2)};
}

}  // namespace trainmark::dlrm
