// Maps Criteo's hashed ids to consecutive numbers, which select the rows of an embedding table.

#ifndef TRAINMARK_WORKLOADS_DLRM_DATA_VOCABULARY_H_
#define TRAINMARK_WORKLOADS_DLRM_DATA_VOCABULARY_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark::dlrm {

// Numbers each table's ids from 0, in the order of their first appearance.
class Vocabulary {
 public:
  static constexpr uint32_t kUnknown = 0xFFFFFFFF;
  using Ids = std::array<std::vector<uint32_t>, kTables>;

  // Ids are first taken modulo `modulus`, unless it is 0.
  explicit Vocabulary(uint32_t modulus) : modulus_(modulus) {}

  // Adds ids that AddAndRenumber returned earlier. They must be given in the same order.
  void Restore(int table, std::span<const uint32_t> ids);

  // Replaces each id by its number, and adds unseen ids to the vocabulary. Returns the added ids.
  Ids AddAndRenumber(std::span<Row> rows);
  // Replaces each id by its number, or by kUnknown if the id is not in the vocabulary.
  void Renumber(std::span<Row> rows) const;

 private:
  uint32_t Reduce(uint32_t id) const { return modulus_ == 0 ? id : id % modulus_; }

  uint32_t modulus_;
  std::array<absl::flat_hash_map<uint32_t, uint32_t>, kTables> numbers_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_DATA_VOCABULARY_H_
