#include "common/base/random.h"

#include <cmath>
#include <numbers>

namespace trainmark {

RandomStream::RandomStream(RandomKey key, int64_t round, int64_t sample)
    : key_(key),
      counter_{0, static_cast<uint32_t>(round), static_cast<uint32_t>(sample),
               static_cast<uint32_t>(sample >> 32)} {}

uint32_t RandomStream::Bits() {
  if (unread_ == 0) {
    block_ = Philox(counter_, key_.value());
    ++counter_[0];
    unread_ = block_.size();
  }
  return block_[block_.size() - unread_--];
}

double RandomStream::Uniform(double low, double high) {
  return low + (high - low) * (Bits() * 0x1p-32);
}

int64_t RandomStream::Below(int64_t count) {
  // With 64 bits, the bias of the remainder is negligible for any count that fits in memory.
  const uint64_t high = Bits();
  return (high << 32 | Bits()) % count;
}

double RandomStream::Normal() {
  const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
  return radius * std::cos(Uniform(0, 2 * std::numbers::pi));
}

}  // namespace trainmark
