// Resizes an 8-bit RGB image with a separable filter, first vertically and then horizontally, on
// the calling thread.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_RESAMPLE_H_
#define TRAINMARK_COMMON_KERNELS_CPU_RESAMPLE_H_

#include <cstdint>
#include <vector>

namespace trainmark::cpu {

// Output i is the sum over j < count of weights[i * count + j] * input[first[i] + j].
struct Taps {
  int count = 0;
  std::vector<int> first;
  std::vector<float> weights;
};

// `output` is dense: [rows.first.size(), columns.first.size(), 3].
void Resample(const uint8_t* input, int64_t input_row_bytes, const Taps& rows, const Taps& columns,
              uint8_t* output);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_RESAMPLE_H_
