// The types that activations are stored in: float, Bfloat16 and Half. Arithmetic is in float.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_STORAGE_H_
#define TRAINMARK_COMMON_KERNELS_GPU_STORAGE_H_

#include <bit>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"

#ifdef __CUDACC__
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#endif

namespace trainmark::gpu {

struct Bfloat16 {
  uint16_t bits;
};

struct Half {
  uint16_t bits;
};

TM_DEVICE float Widen(float value) { return value; }
TM_DEVICE void Narrow(float value, float& stored) { stored = value; }

// Narrow rounds to the nearest value, with ties to even.
#ifdef __CUDACC__
TM_DEVICE float Widen(Bfloat16 value) { return __uint_as_float(uint32_t{value.bits} << 16); }
TM_DEVICE float Widen(Half value) { return __half2float(__ushort_as_half(value.bits)); }
TM_DEVICE void Narrow(float value, Bfloat16& stored) {
  stored.bits = __bfloat16_as_ushort(__float2bfloat16_rn(value));
}
TM_DEVICE void Narrow(float value, Half& stored) {
  stored.bits = __half_as_ushort(__float2half_rn(value));
}
#else
inline float Widen(Bfloat16 value) { return std::bit_cast<float>(uint32_t{value.bits} << 16); }
inline float Widen(Half value) { return std::bit_cast<_Float16>(value); }
inline void Narrow(float value, Bfloat16& stored) {
  const auto bits = std::bit_cast<uint32_t>(value);
  stored.bits = std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
inline void Narrow(float value, Half& stored) {
  stored = std::bit_cast<Half>(static_cast<_Float16>(value));
}
#endif

inline constexpr int kPackSize = 8;

// Adjacent values, aligned so that a GPU loads and stores them sixteen bytes at a time.
template <typename T>
struct alignas(16) Pack {
  TM_DEVICE float operator[](int i) const { return Widen(values[i]); }
  TM_DEVICE void Set(int i, float value) { Narrow(value, values[i]); }

  T values[kPackSize];
};

template <typename T>
TM_DEVICE const Pack<T>* Packs(const void* values) {
  return static_cast<const Pack<T>*>(values);
}
template <typename T>
TM_DEVICE Pack<T>* Packs(void* values) {
  return static_cast<Pack<T>*>(values);
}

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_STORAGE_H_
