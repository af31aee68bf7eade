#include "workloads/dlrm/data/vocabulary.h"

#include "common/base/parallel.h"

namespace trainmark::dlrm {

void Vocabulary::Restore(int table, std::span<const uint32_t> ids) {
  auto& numbers = numbers_[table];
  numbers.reserve(numbers.size() + ids.size());
  for (const uint32_t id : ids) numbers.try_emplace(id, numbers.size());
}

Vocabulary::Ids Vocabulary::AddAndRenumber(std::span<Row> rows) {
  Ids learnt;
  // Each thread works on a copy of its column, to avoid false sharing within the rows.
  Ids columns;
  ParallelFor(kTables, [&](int64_t table) {
    auto& numbers = numbers_[table];
    std::vector<uint32_t>& column = columns[table];
    column.resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) column[i] = Reduce(rows[i].ids[table]);
    constexpr size_t kPrefetchDistance = 12;
    for (size_t i = 0; i < column.size(); ++i) {
      if (i + kPrefetchDistance < column.size()) numbers.prefetch(column[i + kPrefetchDistance]);
      const auto [entry, is_new] = numbers.try_emplace(column[i], numbers.size());
      if (is_new) learnt[table].push_back(column[i]);
      column[i] = entry->second;
    }
  });
  ParallelForChunks(rows.size(), 1024, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      for (int table = 0; table < kTables; ++table) rows[i].ids[table] = columns[table][i];
    }
  });
  return learnt;
}

void Vocabulary::Renumber(std::span<Row> rows) const {
  for (Row& row : rows) {
    for (int table = 0; table < kTables; ++table) {
      const auto entry = numbers_[table].find(Reduce(row.ids[table]));
      row.ids[table] = entry == numbers_[table].end() ? kUnknown : entry->second;
    }
  }
}

}  // namespace trainmark::dlrm
