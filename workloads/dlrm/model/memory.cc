#include "workloads/dlrm/model/memory.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/logging/progress_line.h"

namespace trainmark::dlrm {
namespace {

double RowsOf(const std::vector<Piece>& pieces) {
  double rows = 0;
  for (const Piece& piece : pieces) rows += piece.rows;
  return rows;
}

// The peak number of floats that the dense layers hold per sample.
double ActivationFloats(const Shape& shape, bool training) {
  const double joined = (kTables + 1.0) * shape.width;
  const double widths = std::accumulate(shape.bottom.begin(), shape.bottom.end(), 0.0) +
                        std::accumulate(shape.top.begin(), shape.top.end(), 0.0);
  return widths + joined * (training ? 4 + 2 * shape.cross_layers : 4);
}

// The number of floats that a rank's pieces need per sample, counting the samples of all ranks.
double LookupFloats(const Shape& shape, const std::vector<Piece>& pieces, bool fused_update) {
  double floats = 0;
  int32_t largest_bag = 0;
  for (const Piece& piece : pieces) {
    // The piece's sums, their gradients, and the buffers that sort its ids.
    floats += 2 * shape.width + 8 * shape.tables[piece.table].ids;
    largest_bag = std::max(largest_bag, shape.tables[piece.table].ids);
  }
  // The reference update handles one bag at a time, and keeps a row per id in up to three tensors.
  return floats + (fused_update ? 0 : 3.0 * largest_bag * shape.width);
}

}  // namespace

std::vector<Footprint> Footprints(const Shape& shape, const ShardingPlan& plan,
                                  const MemoryOptions& options) {
  constexpr double kFloat = sizeof(float);
  const double replicated = RowsOf(plan.replicated) * shape.width * kFloat;
  const double layers = shape.LayerParameters() * kFloat;
  const bool training = options.training_batch > 0;
  std::vector<Footprint> footprints;
  for (const std::vector<Piece>& pieces : plan.owned) {
    const double tables = RowsOf(pieces) * shape.width * kFloat + replicated;
    const double state = training && options.adagrad ? tables + layers : 0;
    const auto per_sample = [&](bool trains) {
      return kFloat *
             (ActivationFloats(shape, trains) +
              plan.owned.size() * LookupFloats(shape, pieces, !trains || options.fused_update));
    };
    footprints.push_back({.tables = tables,
                          .optimizer = state + (training ? replicated + layers : 0),
                          .layers = layers,
                          .step = std::max(options.training_batch * per_sample(true),
                                           options.evaluation_batch * per_sample(false)),
                          .host_copy = options.copy_for_saves ? tables + layers + state : 0});
  }
  return footprints;
}

std::vector<std::string> Describe(const ShardingPlan& plan,
                                  const std::vector<Footprint>& footprints) {
  std::vector<std::string> lines = {
      plan.owned.size() == 1
          ? "memory plan: all tables on one device"
          : absl::StrFormat("memory plan: %d tables replicated and %d sharded",
                            plan.replicated.size(), kTables - plan.replicated.size())};
  for (size_t rank = 0; rank < footprints.size(); ++rank) {
    const Footprint& bytes = footprints[rank];
    lines.push_back(absl::StrFormat(
        "  rank %d: %s = tables %s + layers %s + optimizer %s + step about %s%s", rank,
        FormatBytes(bytes.total()), FormatBytes(bytes.tables), FormatBytes(bytes.layers),
        FormatBytes(bytes.optimizer), FormatBytes(bytes.step),
        bytes.host_copy > 0 ? ", and on the host " + FormatBytes(bytes.host_copy) + " for saves"
                            : ""));
  }
  return lines;
}

absl::Status CheckFits(double needed, double host_copy, double capacity, const std::string& owner) {
  if (needed <= capacity) return absl::OkStatus();
  return BadInput("the memory plan needs %s of %s, which has %s; %s", FormatBytes(needed), owner,
                  FormatBytes(capacity),
                  needed - host_copy <= capacity
                      ? "set checkpoint.background=false"
                      : "lower model.max_table_rows or the batch size, or use more devices");
}

}  // namespace trainmark::dlrm
