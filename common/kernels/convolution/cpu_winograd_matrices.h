// The matrices of F(4, 3) for the points 0, +-a, +-b and infinity.

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_MATRICES_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_MATRICES_H_

#include <array>
#include <cstddef>

namespace trainmark::cpu::winograd {

template <size_t kRows, size_t kColumns>
using Matrix = std::array<std::array<float, kColumns>, kRows>;

template <size_t kRows, size_t kColumns>
constexpr Matrix<kColumns, kRows> Transposed(const Matrix<kRows, kColumns>& matrix) {
  Matrix<kColumns, kRows> result = {};
  for (size_t i = 0; i < kRows; ++i) {
    for (size_t j = 0; j < kColumns; ++j) result[j][i] = matrix[i][j];
  }
  return result;
}

// These points lose less precision than the usual 1 and 2, and their powers are still exact in a
// float.
inline constexpr float kA = 0.625f;
inline constexpr float kB = 1.5f;
inline constexpr float kA2 = kA * kA;
inline constexpr float kB2 = kB * kB;
inline constexpr float kScaleA = 2 * kA2 * (kA2 - kB2);
inline constexpr float kScaleB = 2 * kB2 * (kB2 - kA2);

// clang-format off
// B transposed.
inline constexpr Matrix<6, 6> kFromInput = {{
    {kA2 * kB2, 0,         -kA2 - kB2, 0,          1, 0},
    {0,         -kA * kB2, -kB2,       kA,         1, 0},
    {0,         kA * kB2,  -kB2,       -kA,        1, 0},
    {0,         -kA2 * kB, -kA2,       kB,         1, 0},
    {0,         kA2 * kB,  -kA2,       -kB,        1, 0},
    {0,         kA2 * kB2, 0,          -kA2 - kB2, 0, 1}}};

// G.
inline constexpr Matrix<6, 3> kFromWeights = {{
    {1 / (kA2 * kB2), 0,             0},
    {1 / kScaleA,     kA / kScaleA,  kA2 / kScaleA},
    {1 / kScaleA,     -kA / kScaleA, kA2 / kScaleA},
    {1 / kScaleB,     kB / kScaleB,  kB2 / kScaleB},
    {1 / kScaleB,     -kB / kScaleB, kB2 / kScaleB},
    {0,               0,             1}}};

// A transposed.
inline constexpr Matrix<4, 6> kToOutput = {{
    {1, 1,        1,         1,        1,         0},
    {0, kA,       -kA,       kB,       -kB,       0},
    {0, kA2,      kA2,       kB2,      kB2,       0},
    {0, kA2 * kA, -kA2 * kA, kB2 * kB, -kB2 * kB, 1}}};
// clang-format on

inline constexpr Matrix<6, 4> kFromOutputGradient = Transposed(kToOutput);
inline constexpr Matrix<3, 6> kToWeightGradient = Transposed(kFromWeights);

}  // namespace trainmark::cpu::winograd

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_CPU_WINOGRAD_MATRICES_H_
