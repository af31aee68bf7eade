// Attention, threaded, that never holds more than one block of keys' scores.
// B: samples. N: queries. M: keys. D: heads * head_width.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ATTENTION_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ATTENTION_H_

#include <cstdint>

namespace trainmark::cpu {

// The tokens of all samples, one after the other.
struct Tokens {
  void* data;
  int64_t stride;
};

struct AttentionInputs {
  Tokens queries;  // [B * N, D]
  Tokens pairs;    // [B * M, 2 * D]: keys, then values.
  Tokens extra;    // [B, 2 * D]: one more pair for each sample, if its data is not null.
};

struct Attention {
  int64_t samples;
  int64_t queries;
  int64_t keys;
  int64_t heads;
  int64_t head_width;
  bool bfloat16;  // The type of all tokens, or else float. It needs an even `head_width`.
  AttentionInputs inputs;
  Tokens output;    // [B * N, D]
  float* log_sums;  // [B, heads, N]: of the exponentials of each query's scores.
};

// Writes `output` and `log_sums`.
void Attend(const Attention& attention);

// Reads them. `gradient` is that of the output.
void AttendBackward(const Attention& attention, Tokens gradient, const AttentionInputs& results);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ATTENTION_H_
