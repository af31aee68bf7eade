#include "common/kernels/attention/cpu.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "common/base/parallel.h"
#include "common/kernels/attention/cpu_block_products.h"
#include "common/kernels/attention/cpu_softmax.h"
#include "common/kernels/cpu/round_rows.h"
#include "common/kernels/cpu/scratch.h"

namespace trainmark::cpu {
namespace {

// At this size, a block's scores and their gradients stay in the level-2 cache.
constexpr int64_t kKeysAtOnce = 128;
// An odd number of cache lines, so that a column of scores spreads over all sets of the cache.
constexpr int64_t kScoreStride = kKeysAtOnce + 16;
// How many rows ahead to prefetch. A head's rows are too far apart for the hardware prefetcher.
constexpr int64_t kRowsAhead = 8;

enum Half { kKey, kValue };

// Computes one head of one sample. The inputs are first gathered into thread-local scratch memory
// as floats.
class Head {
 public:
  Head(const Attention& attention, int64_t task)
      : attention_(attention),
        sample_(task / attention_.heads),
        column_(task % attention_.heads * attention_.head_width),
        log_sum_exp_(attention_.log_sum_exp + task * rows_) {
    for (int64_t row = 0; row < rows_; ++row) {
      Read(Query(attention_.inputs.queries, row), queries_ + row * width_);
    }
  }

  void Forward() {
    const RunningSoftmax running = {Take(rows_), Take(rows_), TakeZeros(rows_ * width_), width_};
    std::fill_n(running.largest, rows_, std::numeric_limits<float>::lowest());
    std::fill_n(running.sum, rows_, 0.0f);
    for (int64_t first = 0; first < keys_; first += kKeysAtOnce) {
      const int64_t count = std::min(kKeysAtOnce, keys_ - first);
      const Block scores = {scores_, rows_, count, kScoreStride};
      products_.TimesTransposed(ByQuery(queries_), Gather(kKey, first, count), scores);
      ContinueSoftmax({scores_, rows_, count, kScoreStride, scale_}, running);
      products_.AddProduct(scores, Gather(kValue, first, count), ByQuery(running.weighted_values));
    }
    for (int64_t row = 0; row < rows_; ++row) {
      Scale(running.weighted_values + row * width_, 1 / running.sum[row]);
      Write(running.weighted_values + row * width_, Query(attention_.output, row));
      log_sum_exp_[row] = running.largest[row] + std::log(running.sum[row]);
    }
  }

  void Backward(Tokens gradient, const AttentionInputs& results) {
    const Block grad_output = ByQuery(Take(rows_ * width_));
    float* means = Take(rows_);
    for (int64_t row = 0; row < rows_; ++row) {
      Read(Query(gradient, row), grad_output.data + row * width_);
      Read(Query(attention_.output, row), block_);
      means[row] =
          std::transform_reduce(block_, block_ + width_, grad_output.data + row * width_, 0.0f);
    }
    Block grad_scores = {Take(rows_ * kScoreStride), rows_, 0, kScoreStride};
    const Block grad_queries = ByQuery(TakeZeros(rows_ * width_));
    for (int64_t first = 0; first < keys_; first += kKeysAtOnce) {
      const int64_t count = grad_scores.columns = std::min(kKeysAtOnce, keys_ - first);
      const Block scores = {scores_, rows_, count, kScoreStride};
      products_.TimesTransposed(grad_output, Gather(kValue, first, count), grad_scores);
      const Block block = Gather(kKey, first, count);
      products_.TimesTransposed(ByQuery(queries_), block, scores);
      SoftmaxBackward({scores_, rows_, count, kScoreStride, scale_}, log_sum_exp_, means,
                      grad_scores.data);
      products_.AddProduct(grad_scores, block, grad_queries);
      products_.TransposedTimes(grad_scores, ByQuery(queries_), block);
      Scatter(kKey, first, count, results);
      products_.TransposedTimes(scores, grad_output, block);
      Scatter(kValue, first, count, results);
    }
    for (int64_t row = 0; row < rows_; ++row) {
      Write(grad_queries.data + row * width_, Query(results.queries, row));
    }
  }

 private:
  char* At(Tokens tokens, int64_t token, int64_t column) const {
    return static_cast<char*>(tokens.data) + (token * tokens.stride + column) * value_bytes_;
  }

  char* Query(Tokens tokens, int64_t row) const {
    return At(tokens, sample_ * rows_ + row, column_);
  }

  char* Pair(const AttentionInputs& inputs, Half half, int64_t key) const {
    const int64_t column = half * attention_.heads * width_ + column_;
    return key < attention_.keys ? At(inputs.keys_values, sample_ * attention_.keys + key, column)
                                 : At(inputs.extra, sample_, column);
  }

  Block ByQuery(float* matrix) const { return {matrix, rows_, width_, width_}; }

  void Read(const void* from, float* row) const {
    if (attention_.bfloat16) {
      const auto* halves = static_cast<const uint16_t*>(from);
      std::transform(halves, halves + width_, row,
                     [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    } else {
      std::copy_n(static_cast<const float*>(from), width_, row);
    }
  }

  void Write(const float* row, void* to) const {
    if (attention_.bfloat16) return RoundRows(row, 1, width_, static_cast<uint16_t*>(to), 0);
    std::copy_n(row, width_, static_cast<float*>(to));
  }

  void Scale(float* row, float factor) const {
    std::transform(row, row + width_, row, [factor](float x) { return x * factor; });
  }

  void Prefetch(const char* row) const {
    for (int64_t i = 0; i < width_ * value_bytes_; i += 64) __builtin_prefetch(row + i);
  }

  Block Gather(Half half, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      if (first + i + kRowsAhead < keys_)
        Prefetch(Pair(attention_.inputs, half, first + i + kRowsAhead));
      Read(Pair(attention_.inputs, half, first + i), block_ + i * width_);
    }
    return {block_, count, width_, width_};
  }

  void Scatter(Half half, int64_t first, int64_t count, const AttentionInputs& results) const {
    for (int64_t i = 0; i < count; ++i) {
      if (first + i + kRowsAhead < keys_) Prefetch(Pair(results, half, first + i + kRowsAhead));
      Write(block_ + i * width_, Pair(results, half, first + i));
    }
  }

  float* Take(int64_t floats) { return std::exchange(free_, free_ + RoundUp(floats, 16)); }

  float* TakeZeros(int64_t floats) {
    float* zeros = Take(floats);
    std::fill_n(zeros, floats, 0.0f);
    return zeros;
  }

  const Attention& attention_;
  const int64_t sample_;
  const int64_t column_;
  const int64_t rows_ = attention_.queries;
  const int64_t keys_ = attention_.keys + (attention_.inputs.extra.data == nullptr ? 0 : 1);
  const int64_t width_ = attention_.head_width;
  const int64_t value_bytes_ = attention_.bfloat16 ? 2 : 4;
  const float scale_ = 1 / std::sqrt(static_cast<float>(width_));
  float* const log_sum_exp_;
  const int64_t room_ =
      BlockProducts::ScratchFloats(std::max(rows_, kKeysAtOnce), std::max(width_, kScoreStride));
  // The scratch memory is sized for backward, which needs the most: three [rows, width] matrices,
  // two score matrices, one value per row, and one block of keys.
  float* free_ = ThreadScratch(RoundUp(rows_, 16) * (3 * width_ + 2 * kScoreStride + 1) +
                               kKeysAtOnce * width_ + room_);
  float* const queries_ = Take(rows_ * width_);
  float* const scores_ = Take(rows_ * kScoreStride);
  float* const block_ = Take(kKeysAtOnce * width_);  // Keys or values, or their gradients.
  const BlockProducts products_{attention_.bfloat16, Take(room_), room_};
};

}  // namespace

void MultiHeadAttention(const Attention& attention) {
  ParallelFor(attention.samples * attention.heads,
              [&](int64_t task) { Head(attention, task).Forward(); });
}

void MultiHeadAttentionBackward(const Attention& attention, Tokens gradient,
                                const AttentionInputs& results) {
  ParallelFor(attention.samples * attention.heads,
              [&](int64_t task) { Head(attention, task).Backward(gradient, results); });
}

}  // namespace trainmark::cpu
