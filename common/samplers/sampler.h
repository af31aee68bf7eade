// The order in which an epoch visits the samples of a data set.

#ifndef TRAINMARK_COMMON_SAMPLERS_SAMPLER_H_
#define TRAINMARK_COMMON_SAMPLERS_SAMPLER_H_

#include <cstdint>

#include "common/base/random.h"

namespace trainmark {

// Maps (epoch, position) to a sample index. A sampler has no iteration state, so any thread can ask
// for any position of any epoch.
class Sampler {
 public:
  explicit Sampler(int64_t size) : size_(size) {}
  virtual ~Sampler() = default;

  // Returned by SampleAt for a padding position, so that the batch stays short.
  static constexpr int64_t kNoSample = -1;

  // `position` is in [0, size). Unless the sampler says otherwise, each epoch is a permutation of
  // that range.
  virtual int64_t SampleAt(int64_t epoch, int64_t position) const = 0;

  int64_t size() const { return size_; }

 private:
  int64_t size_;
};

class SequentialSampler final : public Sampler {
 public:
  using Sampler::Sampler;

  int64_t SampleAt(int64_t /*epoch*/, int64_t position) const override { return position; }
};

// Shuffles differently for each seed and epoch. The permutation is computed, not stored, so a
// lookup takes constant time and memory for a data set of any size.
class RandomSampler final : public Sampler {
 public:
  RandomSampler(int64_t size, uint64_t seed);

  int64_t SampleAt(int64_t epoch, int64_t position) const override;
  // The inverse of SampleAt.
  int64_t PositionOf(int64_t epoch, int64_t sample) const;

 private:
  uint32_t RoundFunction(uint32_t half, uint32_t round, int64_t epoch) const;

  RandomKey key_;
  int half_bits_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_SAMPLERS_SAMPLER_H_
