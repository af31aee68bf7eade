// Multithreaded attention on a CPU. Like FlashAttention, it holds the scores of only one block of
// keys at a time.
//
// B: samples. N: queries. M: keys. D: heads * head_width.

#ifndef TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_H_
#define TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

// The tokens of all samples in sequence, `stride` elements apart.
struct Tokens {
  void* data;
  int64_t stride;
};

struct AttentionInputs {
  Tokens queries;  // [B * N, D]
  Tokens keys;     // [B * M, D / group_size]
  Tokens values;   // Like the keys.
  Tokens extra;    // [B, 2 * D]: one more key and value for each sample. Its data may be null.
};

struct Attention {
  int64_t samples;
  int64_t queries;
  int64_t keys;
  int64_t heads;
  int64_t head_width;
  int64_t group_size = 1;  // How many consecutive heads share their keys and values.
  bool causal = false;     // If true, N equals M, and query i attends to the keys up to i.
  // If true, all tokens are bfloat16, and `head_width` must be even. If false, they are float.
  bool bfloat16;
  AttentionInputs inputs;
  Tokens output;       // [B * N, D]
  float* log_sum_exp;  // [B, heads, N]: the logsumexp of each query's scores.
};

// Writes `output` and `log_sum_exp`.
void MultiHeadAttention(const Attention& attention);

// Reads `output` and `log_sum_exp`, and writes the gradients of the inputs to `results`. `gradient`
// is the gradient of the output. Each head of a group gets its own part of the gradients of the
// keys and values, so those are [B * M, D].
void MultiHeadAttentionBackward(const Attention& attention, Tokens gradient,
                                const AttentionInputs& results);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_H_
