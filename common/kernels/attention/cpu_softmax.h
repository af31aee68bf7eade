// The online softmax between the matrix products of attention, for one block of keys at a time.

#ifndef TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_SOFTMAX_H_
#define TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_SOFTMAX_H_

#include <cstdint>

namespace trainmark::cpu {

// The attention scores of one block of keys, with a row for each query. Each row must be padded to
// a multiple of PanelWidth(). The padding is overwritten.
struct Scores {
  float* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;
  float scale;  // Each score is an element of `data` times this factor.
  // Row i sees only its first `first_row_sees + i` columns. It must be at least 1.
  int64_t first_row_sees;
};

// The state of each query's softmax after the blocks of keys so far.
struct RunningSoftmax {
  float* largest;          // The largest score so far. Initialise it to the lowest float.
  float* sum;              // The sum of exp(score - largest).
  float* weighted_values;  // [rows, width]: the sum of exp(score - largest) * value.
  int64_t width;
};

// Updates `largest` with this block, rescales the rest of `running` to match, and replaces each
// score with exp(score - largest). The caller then adds the block's values to `weighted_values`.
void ContinueSoftmax(const Scores& scores, const RunningSoftmax& running);

// Replaces the scores with probabilities. `gradients` has the same layout as the scores. On entry
// it holds the gradients of the probabilities, and on return the gradients of `scores.data`.
// `means` holds, for each row, the probability-weighted mean of the incoming gradients over all
// keys.
void SoftmaxBackward(const Scores& scores, const float* log_sum_exp, const float* means,
                     float* gradients);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_SOFTMAX_H_
