#ifndef TRAINMARK_WORKLOADS_DLRM_SHAPE_H_
#define TRAINMARK_WORKLOADS_DLRM_SHAPE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark::dlrm {

// Checks what the bounds on single keys cannot.
absl::Status Validate(const ModelConfig& config);

// The sizes that follow from a valid configuration.
struct Shape {
  struct Table {
    int32_t rows;
    // A sample's ids for all tables lie side by side, and these are this table's.
    int32_t first_column;
    int32_t ids;
  };

  explicit Shape(const ModelConfig& config);

  bool multi_hot() const { return columns > kTables; }
  int64_t LayerParameters() const;

  std::array<Table, kTables> tables = {};
  int32_t columns = 0;
  int64_t width;
  // Of each layer's input, and last of the output.
  std::vector<int64_t> bottom;
  std::vector<int64_t> top;
  int cross_layers;
  int64_t cross_rank;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_SHAPE_H_
