// Counter-based random numbers. A draw is a pure function of (seed, purpose, round, sample,
// element), so it does not depend on which rank or thread makes it, nor on draws for other samples.
// There is no generator state to save in a checkpoint.
//
//   RandomStream random(RandomKey(seed, "flip"), epoch, sample_id);
//   const bool flip = random.Chance(0.5);

#ifndef TRAINMARK_COMMON_BASE_RANDOM_H_
#define TRAINMARK_COMMON_BASE_RANDOM_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace trainmark {

// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
constexpr std::array<uint32_t, 4> Philox(std::array<uint32_t, 4> counter, uint64_t key) {
  auto key_low = static_cast<uint32_t>(key);
  auto key_high = static_cast<uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * counter[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * counter[2];
    counter = {
        static_cast<uint32_t>(second >> 32) ^ counter[1] ^ key_low, static_cast<uint32_t>(second),
        static_cast<uint32_t>(first >> 32) ^ counter[3] ^ key_high, static_cast<uint32_t>(first)};
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
}

// A seed combined with one purpose, such as "crop". Different purposes give independent streams.
class RandomKey {
 public:
  constexpr RandomKey(uint64_t seed, std::string_view purpose) : value_(seed) {
    for (const unsigned char letter : purpose) {
      const std::array<uint32_t, 4> mixed = Philox({letter, 0, 0, 0}, value_);
      value_ = uint64_t{mixed[1]} << 32 | mixed[0];
    }
  }

  constexpr uint64_t value() const { return value_; }

 private:
  uint64_t value_;
};

// The sequence of random numbers for one sample in one round. A round is an epoch or a step, and is
// counted modulo 2^32.
class RandomStream {
 public:
  RandomStream(RandomKey key, int64_t round, int64_t sample);

  uint32_t Bits();
  // Returns a uniform number in [low, high).
  double Uniform(double low = 0, double high = 1);
  // Returns a uniform integer in [0, count).
  int64_t Below(int64_t count);
  bool Chance(double probability) { return Uniform() < probability; }
  // Returns a normal number with mean 0 and variance 1.
  double Normal();

 private:
  RandomKey key_;
  std::array<uint32_t, 4> counter_;
  std::array<uint32_t, 4> block_ = {};
  int unread_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_RANDOM_H_
