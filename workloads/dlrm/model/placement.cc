#include "workloads/dlrm/model/placement.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/device/cuda.h"
#include "common/distributed/collectives/agreement.h"
#include "common/train/run/run.pb.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/model/memory.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {
namespace {

// Ranks on one host share its memory. With GPUs, only the checkpoints' copies count against it.
absl::Status CheckHost(const WorkloadContext& context, const std::vector<Footprint>& footprints) {
  const std::string host = HostName();
  const std::vector<std::string> hosts = context.communicator.Gather(host);
  double needed = 0;
  double host_copy = 0;
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    if (hosts[rank] != host) continue;
    needed += footprints[rank].host_copy + (context.device.is_cpu() ? footprints[rank].total() : 0);
    host_copy += context.device.is_cpu() ? footprints[rank].host_copy : 0;
  }
  return CheckFits(needed, host_copy, MemoryLimitBytes(), "this host");
}

// By default a table is replicated if it has no more rows than a rank has samples. All-reducing its
// dense gradient then sends no more data than exchanging its bags' sums would.
int64_t MaxRowsToReplicate(const ShardingConfig& sharding, int64_t local_batch_size) {
  return sharding.has_replicate_up_to_rows() ? sharding.replicate_up_to_rows() : local_batch_size;
}

}  // namespace

absl::StatusOr<ShardingPlan> PlaceTables(const WorkloadContext& context) {
  const auto run = context.config.Get<RunConfig>();
  const auto config = context.config.Get<DlrmConfig>();
  const Shape shape(config.model());
  const auto [rank, ranks] = context.communicator.shard();
  const int64_t local_batch_size = run.global_batch_size() / ranks;
  ShardingPlan plan(shape, ranks, MaxRowsToReplicate(config.sharding(), local_batch_size));

  const bool saves = context.purpose.produces_weights;
  const bool training = context.purpose.computes_gradients;
  const std::vector<Footprint> footprints = Footprints(
      shape, plan,
      {.adagrad = config.optimizer().kind() == OptimizerConfig::adagrad,
       .copy_for_saves = saves && (run.checkpoint().background() || context.device.is_cuda()),
       .fused_update = UsesFusedEmbedding(shape.width, context.device),
       .training_batch = training ? local_batch_size / run.accumulation_steps() : 0,
       .evaluation_batch = training && !saves ? 0 : run.evaluation().samples_per_rank()});
  for (const std::string& line : Describe(plan, footprints)) context.journal.Say(line);

  absl::Status fits = CheckHost(context, footprints);
  if (const Footprint& own = footprints[rank]; context.device.is_cuda()) {
    // The remainder is left for the CUDA context, NCCL and fragmentation.
    const double usable = 0.95 * cuda::MemoryBytes(context.device);
    fits.Update(CheckFits(own.total(), 0, usable, "the usable part of the GPU"));
  }
  TM_RETURN_IF_ERROR(AllOk(fits, context.communicator));
  return plan;
}

ScaledDownModel ShrinkTables(const Config& config, int ranks) {
  constexpr int64_t kMaxFloatsPerRank = 1 << 27;
  const auto dlrm = config.Get<DlrmConfig>();
  const Shape shape(dlrm.model());
  const int64_t local_batch_size = config.Get<RunConfig>().global_batch_size() / ranks;
  const int64_t replicated = ranks > 1 ? MaxRowsToReplicate(dlrm.sharding(), local_batch_size) : 0;
  int64_t floats = 0;
  for (const Shape::Table& table : shape.tables) floats += table.rows * shape.width;
  const int64_t factor = DivideRoundingUp(floats / ranks + 1, kMaxFloatsPerRank);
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
