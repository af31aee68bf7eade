// The arguments and the hash that all versions of dropout.h share.

#ifndef TRAINMARK_COMMON_KERNELS_DROPOUT_PASS_H_
#define TRAINMARK_COMMON_KERNELS_DROPOUT_PASS_H_

#include <cstdint>

namespace trainmark {

// The multipliers of a 32-bit hash with little bias, which Chris Wellons's hash-prospector project
// found. Both are below 2^31, so the reference's int64 products cannot overflow.
inline constexpr uint32_t kFirstMultiplier = 0x21F0AAAD;
inline constexpr uint32_t kSecondMultiplier = 0x735A2D97;

constexpr uint32_t MixBits(uint32_t bits) {
  bits = (bits ^ bits >> 16) * kFirstMultiplier;
  bits = (bits ^ bits >> 15) * kSecondMultiplier;
  return bits ^ bits >> 15;
}

// Value i of a row is dropped if MixBits(MixBits(key ^ salt) + i) is below `threshold`.
struct DropoutPass {
  int64_t rows;
  int width;
  uint32_t salt;
  uint32_t threshold;
  float factor;  // What the other values are multiplied by.
  const int64_t* keys;
  const void* input;
  void* output;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_DROPOUT_PASS_H_
