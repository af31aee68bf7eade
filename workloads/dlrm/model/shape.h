// The sizes of a DLRM's tables and layers, derived from its ModelConfig.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_SHAPE_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_SHAPE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark::dlrm {

// Checks the constraints that the bounds on individual keys cannot express.
absl::Status Validate(const ModelConfig& config);

// The configuration must have passed Validate.
struct Shape {
  struct Table {
    int32_t rows;
    // A sample's ids for all tables form one row. This table's are in the columns
    // [first_column, first_column + ids).
    int32_t first_column;
    int32_t ids;
  };

  explicit Shape(const ModelConfig& config);

  bool multi_hot() const { return columns > kTables; }
  int64_t LayerParameters() const;

  std::array<Table, kTables> tables = {};
  int32_t columns = 0;  // Ids per sample, over all tables.
  int64_t width;        // The width of an embedding.
  // The widths of the two MLPs: each layer's input, followed by the last layer's output.
  std::vector<int64_t> bottom;
  std::vector<int64_t> top;
  int cross_layers;
  int64_t cross_rank;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_SHAPE_H_
