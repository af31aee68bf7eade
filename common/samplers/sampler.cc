#include "common/samplers/sampler.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace trainmark {
namespace {

// With fewer Feistel rounds or narrower halves, the shuffles of a small data set are visibly
// biased.
constexpr uint32_t kRounds = 8;
constexpr int kMinHalfBits = 3;

}  // namespace

RandomSampler::RandomSampler(int64_t size, uint64_t seed)
    : Sampler(size),
      key_(seed, "sample order"),
      half_bits_(std::max(kMinHalfBits, (std::bit_width<uint64_t>(size) + 1) / 2)) {}

// A Feistel network permutes the numbers of 2 * half_bits_ bits. Reapplying the network until the
// result is in range (cycle walking) gives a permutation of [0, size).
int64_t RandomSampler::SampleAt(int64_t epoch, int64_t position) const {
  const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
  uint64_t value = position;
  do {
    auto left = static_cast<uint32_t>(value >> half_bits_);
    auto right = static_cast<uint32_t>(value & mask);
    for (uint32_t round = 0; round < kRounds; ++round) {
      left = std::exchange(right, left ^ (RoundFunction(right, round, epoch) & mask));
    }
    value = uint64_t{left} << half_bits_ | right;
  } while (std::cmp_greater_equal(value, size()));
  return value;
}

int64_t RandomSampler::PositionOf(int64_t epoch, int64_t sample) const {
  const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
  uint64_t value = sample;
  do {
    auto left = static_cast<uint32_t>(value >> half_bits_);
    auto right = static_cast<uint32_t>(value & mask);
    for (uint32_t round = kRounds; round-- > 0;) {
      right = std::exchange(left, right ^ (RoundFunction(left, round, epoch) & mask));
    }
    value = uint64_t{left} << half_bits_ | right;
  } while (std::cmp_greater_equal(value, size()));
  return value;
}

uint32_t RandomSampler::RoundFunction(uint32_t half, uint32_t round, int64_t epoch) const {
  return Philox({half, round, static_cast<uint32_t>(epoch), 0}, key_.value())[0];
}

}  // namespace trainmark
