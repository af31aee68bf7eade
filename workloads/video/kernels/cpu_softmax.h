// The steps of attention between its matrix products, on one block of keys.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_SOFTMAX_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_SOFTMAX_H_

#include <cstdint>

namespace trainmark::cpu {

// A row for each query. Each has room up to a multiple of PanelWidth(), which is overwritten.
struct Scores {
  float* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;
  float scale;  // A score is what `data` holds times this.
};

// What the blocks so far have given for each query.
struct RunningSoftmax {
  float* largest;  // Starts as the lowest float.
  float* sum;      // Of exp(score - largest).
  float* mixed;    // [rows, width]: the values, weighted likewise.
  int64_t width;
};

// Turns the scores into exp(score - largest), after raising `largest` and shrinking the rest of
// `running` to match. The caller then adds the block's values to `mixed`.
void ContinueSoftmax(const Scores& scores, const RunningSoftmax& running);

// Turns the scores into probabilities, and `gradients`, laid out alike, from those of the
// probabilities into those of `data`. `means` holds each row's gradients, averaged by
// probability over all keys.
void SoftmaxBackward(const Scores& scores, const float* log_sums, const float* means,
                     float* gradients);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_SOFTMAX_H_
