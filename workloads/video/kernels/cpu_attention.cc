#include "workloads/video/kernels/cpu_attention.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "common/base/parallel.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/scratch.h"
#include "workloads/video/kernels/cpu_softmax.h"

namespace trainmark::cpu {
namespace {

// A block's scores and their gradients stay in the level-2 cache.
constexpr int64_t kKeysAtOnce = 128;
// An odd number of cache lines, so that a column of scores spreads over all sets of the cache.
constexpr int64_t kScoreStride = kKeysAtOnce + 16;
// A head's rows lie too far apart for the processor to prefetch them.
constexpr int64_t kRowsAhead = 8;

enum Half { kKey, kValue };

// One head of one sample, with its working memory. Its products take contiguous matrices of
// `width_` columns, so the inputs are gathered first.
class Head {
 public:
  Head(const Attention& attention, int64_t task)
      : all_(attention),
        sample_(task / all_.heads),
        column_(task % all_.heads * all_.head_width),
        log_sums_(all_.log_sums + task * rows_) {
    for (int64_t row = 0; row < rows_; ++row) {
      CopyRow(Query(all_.inputs.queries, row), queries_ + row * width_, scale_);
    }
  }

  void Forward() {
    const RunningSoftmax running = {Take(rows_), Take(rows_), TakeZeros(rows_ * width_), width_};
    std::fill_n(running.largest, rows_, std::numeric_limits<float>::lowest());
    std::fill_n(running.sum, rows_, 0.0f);
    for (int64_t first = 0; first < keys_; first += kKeysAtOnce) {
      const int64_t count = std::min(kKeysAtOnce, keys_ - first);
      Gather(kKey, first, count);
      DotWithBlock(queries_, count, scores_);
      ContinueSoftmax({scores_, rows_, count, kScoreStride}, running);
      Gather(kValue, first, count);
      AddWeightedBlock(scores_, count, running.mixed);
    }
    for (int64_t row = 0; row < rows_; ++row) {
      CopyRow(running.mixed + row * width_, Query(all_.output, row), 1 / running.sum[row]);
      log_sums_[row] = running.largest[row] + std::log(running.sum[row]);
    }
  }

  void Backward(Tokens gradient, const AttentionInputs& results) {
    float* of_output = Take(rows_ * width_);
    float* means = Take(rows_);
    for (int64_t row = 0; row < rows_; ++row) {
      const float* in = Query(gradient, row);
      CopyRow(in, of_output + row * width_);
      means[row] = std::transform_reduce(in, in + width_, Query(all_.output, row), 0.0f);
    }
    const float* query_panels = Packed(queries_);
    const float* gradient_panels = Packed(of_output);
    float* of_scores = Take(rows_ * kScoreStride);
    float* of_queries = TakeZeros(rows_ * width_);
    for (int64_t first = 0; first < keys_; first += kKeysAtOnce) {
      const int64_t count = std::min(kKeysAtOnce, keys_ - first);
      Gather(kValue, first, count);
      DotWithBlock(of_output, count, of_scores);
      Gather(kKey, first, count);
      DotWithBlock(queries_, count, scores_);
      SoftmaxBackward({scores_, rows_, count, kScoreStride}, log_sums_, means, of_scores);
      AddWeightedBlock(of_scores, count, of_queries);
      SumOverQueries(of_scores, query_panels, count);
      Scatter(kKey, first, count, results);
      SumOverQueries(scores_, gradient_panels, count);
      Scatter(kValue, first, count, results);
    }
    for (int64_t row = 0; row < rows_; ++row) {
      CopyRow(of_queries + row * width_, Query(results.queries, row), scale_);
    }
  }

 private:
  float* Query(Tokens tokens, int64_t row) const {
    return tokens.data + (sample_ * rows_ + row) * tokens.stride + column_;
  }

  float* Pair(const AttentionInputs& inputs, Half half, int64_t key) const {
    float* token = key < all_.keys
                       ? inputs.pairs.data + (sample_ * all_.keys + key) * inputs.pairs.stride
                       : inputs.extra.data + sample_ * inputs.extra.stride;
    return token + half * all_.heads * width_ + column_;
  }

  void CopyRow(const float* from, float* to, float factor = 1) const {
    std::transform(from, from + width_, to, [factor](float x) { return x * factor; });
  }

  void Prefetch(const float* row) const {
    for (int64_t i = 0; i < width_; i += 16) __builtin_prefetch(row + i);
  }

  void Gather(Half half, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      if (first + i + kRowsAhead < keys_) Prefetch(Pair(all_.inputs, half, first + i + kRowsAhead));
      CopyRow(Pair(all_.inputs, half, first + i), block_ + i * width_);
    }
  }

  void Scatter(Half half, int64_t first, int64_t count, const AttentionInputs& results) const {
    for (int64_t i = 0; i < count; ++i) {
      if (first + i + kRowsAhead < keys_) Prefetch(Pair(results, half, first + i + kRowsAhead));
      CopyRow(block_ + i * width_, Pair(results, half, first + i));
    }
  }

  // scores = left * transpose(block)
  void DotWithBlock(const float* left, int64_t count, float* scores) {
    PackPanels({block_, 1, width_}, width_, count, panels_);
    Multiply({left, width_}, panels_, {rows_, width_, count, scores, kScoreStride});
  }

  // sums += weights * block
  void AddWeightedBlock(const float* weights, int64_t count, float* sums) {
    PackPanels({block_, width_}, count, width_, panels_);
    Multiply({weights, kScoreStride}, panels_,
             {rows_, count, width_, sums, width_, /*accumulate=*/true});
  }

  // block = transpose(weights) * panels
  void SumOverQueries(const float* weights, const float* panels, int64_t count) {
    Multiply({weights, 1, kScoreStride}, panels, {count, rows_, width_, block_, width_});
  }

  const float* Packed(const float* matrix) {
    float* panels = Take(rows_ * padded_width_);
    PackPanels({matrix, width_}, rows_, width_, panels);
    return panels;
  }

  float* Take(int64_t floats) { return std::exchange(free_, free_ + RoundUp(floats, 16)); }

  float* TakeZeros(int64_t floats) {
    float* zeros = Take(floats);
    std::fill_n(zeros, floats, 0.0f);
    return zeros;
  }

  const Attention& all_;
  const int64_t sample_;
  const int64_t column_;
  const int64_t rows_ = all_.queries;
  const int64_t keys_ = all_.keys + (all_.inputs.extra.data == nullptr ? 0 : 1);
  const int64_t width_ = all_.head_width;
  const int64_t padded_width_ = RoundUp(width_, PanelWidth());
  const float scale_ = 1 / std::sqrt(static_cast<float>(width_));
  float* const log_sums_;
  // Backward takes the most: for the queries five matrices, two of scores and a column, and for
  // the keys two matrices.
  float* free_ = ThreadScratch(RoundUp(rows_, 16) * (5 * padded_width_ + 2 * kScoreStride + 1) +
                               2 * kKeysAtOnce * padded_width_);
  float* const queries_ = Take(rows_ * width_);  // Scaled.
  float* const scores_ = Take(rows_ * kScoreStride);
  float* const block_ = Take(kKeysAtOnce * width_);  // Keys or values, or their gradients.
  float* const panels_ = Take(kKeysAtOnce * padded_width_);
};

}  // namespace

void Attend(const Attention& attention) {
  ParallelFor(attention.samples * attention.heads,
              [&](int64_t task) { Head(attention, task).Forward(); });
}

void AttendBackward(const Attention& attention, Tokens gradient, const AttentionInputs& results) {
  ParallelFor(attention.samples * attention.heads,
              [&](int64_t task) { Head(attention, task).Backward(gradient, results); });
}

}  // namespace trainmark::cpu
