#include "common/text/byte_pairs.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace trainmark {
namespace {

// An element of a linked list. A symbol that has been merged into its left neighbour has no `next`.
struct Symbol {
  static constexpr int kNone = -1;

  Token token;
  int previous;
  int next;
};

// A merge of the symbol at `position` with the next, which later merges may have made stale.
struct Candidate {
  auto operator<=>(const Candidate&) const = default;

  uint32_t rank;
  int position;
  Token result;
};

}  // namespace

void BytePairs::Encode(std::string_view piece, std::vector<Token>& tokens) const {
  // Most pieces are short words, for which allocating would take longer than merging.
  thread_local std::vector<Symbol> symbols;
  thread_local std::vector<Candidate> heap;
  symbols.clear();
  for (const unsigned char byte : piece) {
    const int position = symbols.size();
    if (bytes[byte]) symbols.push_back({*bytes[byte], position - 1, position + 1});
  }
  if (symbols.empty()) return;
  symbols.back().next = Symbol::kNone;

  const auto merge_at = [&](int position) -> const Merge* {
    if (position == Symbol::kNone || symbols[position].next == Symbol::kNone) return nullptr;
    const auto found =
        merges.find({symbols[position].token, symbols[symbols[position].next].token});
    return found == merges.end() ? nullptr : &found->second;
  };
  const auto propose = [&](int position) {
    const Merge* merge = merge_at(position);
    if (merge == nullptr) return;
    heap.push_back({merge->rank, position, merge->result});
    std::ranges::push_heap(heap, std::greater());
  };
  for (int position = 0; position < std::ssize(symbols); ++position) propose(position);

  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater());
    const Candidate best = heap.back();
    heap.pop_back();
    const Merge* merge = merge_at(best.position);
    if (merge == nullptr || merge->result != best.result) continue;
    Symbol& left = symbols[best.position];
    left.token = best.result;
    left.next = std::exchange(symbols[left.next].next, Symbol::kNone);
    if (left.next != Symbol::kNone) symbols[left.next].previous = best.position;
    propose(left.previous);
    propose(best.position);
  }
  for (int position = 0; position != Symbol::kNone; position = symbols[position].next) {
    tokens.push_back(symbols[position].token);
  }
}

}  // namespace trainmark
