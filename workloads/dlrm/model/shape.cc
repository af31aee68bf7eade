#include "workloads/dlrm/model/shape.h"

#include <algorithm>

#include "common/base/status.h"

namespace trainmark::dlrm {
namespace {

template <typename List>
int64_t ForTable(const List& values, int table) {
  return values.empty() ? 1 : values[values.size() == 1 ? 0 : table];
}

template <typename List>
std::vector<int64_t> Widths(int64_t in, const List& hidden, int64_t out) {
  std::vector<int64_t> widths = {in};
  widths.insert(widths.end(), hidden.begin(), hidden.end());
  widths.push_back(out);
  return widths;
}

}  // namespace

absl::Status Validate(const ModelConfig& config) {
  if (config.table_rows_size() != 1 && config.table_rows_size() != kTables) {
    return BadInput("model.table_rows has %d numbers; give 1 or 26", config.table_rows_size());
  }
  if (config.multi_hot_size() > 1 && config.multi_hot_size() != kTables) {
    return BadInput("model.multi_hot has %d numbers; give 1 or 26", config.multi_hot_size());
  }
  int64_t rows = 0;
  for (const Shape::Table& table : Shape(config).tables) rows += table.rows;
  if (rows > INT32_MAX) {
    return BadInput("model.table_rows add up to %d, and the limit is %d", rows, INT32_MAX);
  }
  return absl::OkStatus();
}

Shape::Shape(const ModelConfig& config)
    : width(config.embedding_width()),
      bottom(Widths(kDenseFeatures, config.bottom_widths(), width)),
      cross_layers(config.interaction() == ModelConfig::cross ? config.cross_layers() : 0),
      cross_rank(config.cross_rank()) {
  const int64_t most = config.has_max_table_rows() ? config.max_table_rows() : INT32_MAX;
  for (int i = 0; i < kTables; ++i) {
    tables[i] = {static_cast<int32_t>(std::min(ForTable(config.table_rows(), i), most)), columns,
                 static_cast<int32_t>(ForTable(config.multi_hot(), i))};
    columns += tables[i].ids;
  }
  constexpr int64_t kPairs = (kTables + 1) * kTables / 2;
  top = Widths(config.interaction() == ModelConfig::cross ? (kTables + 1) * width : width + kPairs,
               config.top_widths(), 1);
}

int64_t Shape::LayerParameters() const {
  int64_t count = cross_layers * (2 * cross_rank + 1) * top[0];
  for (const std::vector<int64_t>& widths : {bottom, top}) {
    for (size_t i = 1; i < widths.size(); ++i) count += (widths[i - 1] + 1) * widths[i];
  }
  return count;
}

}  // namespace trainmark::dlrm
