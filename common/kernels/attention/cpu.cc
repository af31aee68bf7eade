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
constexpr int64_t kQueriesAtOnce = 256;
// An odd number of cache lines, so that a column of scores spreads over all sets of the cache.
constexpr int64_t kScoreStride = kKeysAtOnce + 16;
// How many rows ahead to prefetch. A head's rows are too far apart for the hardware prefetcher.
constexpr int64_t kRowsAhead = 8;

enum Half { kKey, kValue };

// The queries [top, top + rows) against the keys [first, first + count).
struct Tile {
  int64_t top;
  int64_t rows;
  int64_t first;
  int64_t count;
};

// Computes one head of one sample. The inputs are first gathered into thread-local scratch memory
// as floats.
class Head {
 public:
  Head(const Attention& attention, int64_t task)
      : attention_(attention),
        sample_(task / attention_.heads),
        column_(task % attention_.heads * attention_.head_width),
        key_column_(task % attention_.heads / attention_.group_size * attention_.head_width),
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
      const Block keys = Gather(kKey, first, count);
      const Block values = Gather(kValue, first, count);
      ForEachTile(first, count, [&](const Tile& tile) {
        const Block scores = {scores_, tile.rows, count, kScoreStride};
        const Block weighted = RowsOf(running.weighted_values, tile);
        products_.TimesTransposed(RowsOf(queries_, tile), keys, scores);
        ContinueSoftmax(ScoresOf(tile), {running.largest + tile.top, running.sum + tile.top,
                                         weighted.data, width_});
        products_.AddProduct(scores, values, weighted);
      });
    }
    for (int64_t row = 0; row < rows_; ++row) {
      Scale(running.weighted_values + row * width_, 1 / running.sum[row]);
      Write(running.weighted_values + row * width_, Query(attention_.output, row));
      log_sum_exp_[row] = running.largest[row] + std::log(running.sum[row]);
    }
  }

  void Backward(Tokens gradient, const AttentionInputs& results) {
    float* grad_output = Take(rows_ * width_);
    float* means = Take(rows_);
    for (int64_t row = 0; row < rows_; ++row) {
      Read(Query(gradient, row), grad_output + row * width_);
      Read(Query(attention_.output, row), scores_);
      means[row] =
          std::transform_reduce(scores_, scores_ + width_, grad_output + row * width_, 0.0f);
    }
    float* grad_queries = TakeZeros(rows_ * width_);
    Block grad_scores = {Take(kQueriesAtOnce * kScoreStride), 0, 0, kScoreStride};
    Block grad_keys = {Take(kKeysAtOnce * width_), 0, width_, width_};
    Block grad_values = {Take(kKeysAtOnce * width_), 0, width_, width_};
    for (int64_t first = 0; first < keys_; first += kKeysAtOnce) {
      const int64_t count = std::min(kKeysAtOnce, keys_ - first);
      grad_scores.columns = grad_keys.rows = grad_values.rows = count;
      const Block keys = Gather(kKey, first, count);
      const Block values = Gather(kValue, first, count);
      bool accumulate = false;
      ForEachTile(first, count, [&](const Tile& tile) {
        const Block scores = {scores_, tile.rows, count, kScoreStride};
        grad_scores.rows = tile.rows;
        products_.TimesTransposed(RowsOf(grad_output, tile), values, grad_scores);
        products_.TimesTransposed(RowsOf(queries_, tile), keys, scores);
        SoftmaxBackward(ScoresOf(tile), log_sum_exp_ + tile.top, means + tile.top,
                        grad_scores.data);
        products_.AddProduct(grad_scores, keys, RowsOf(grad_queries, tile));
        products_.TransposedTimes(grad_scores, RowsOf(queries_, tile), grad_keys, accumulate);
        products_.TransposedTimes(scores, RowsOf(grad_output, tile), grad_values, accumulate);
        accumulate = true;
      });
      Scatter(kKey, first, grad_keys, results);
      Scatter(kValue, first, grad_values, results);
    }
    for (int64_t row = 0; row < rows_; ++row) {
      Write(grad_queries + row * width_, Query(results.queries, row));
    }
  }

 private:
  char* At(Tokens tokens, int64_t token, int64_t column) const {
    return static_cast<char*>(tokens.data) + (token * tokens.stride + column) * value_bytes_;
  }

  char* Query(Tokens tokens, int64_t row) const {
    return At(tokens, sample_ * rows_ + row, column_);
  }

  char* Pair(const AttentionInputs& inputs, Half half, int64_t key, int64_t column) const {
    if (key == attention_.keys)
      return At(inputs.extra, sample_, half * attention_.heads * width_ + column);
    return At(half == kKey ? inputs.keys : inputs.values, sample_ * attention_.keys + key, column);
  }

  // Calls `use` for the queries that see any of these keys, a tile at a time.
  template <typename Use>
  void ForEachTile(int64_t first, int64_t count, Use use) const {
    for (int64_t top = attention_.causal ? first : 0; top < rows_; top += kQueriesAtOnce) {
      use(Tile{top, std::min(kQueriesAtOnce, rows_ - top), first, count});
    }
  }

  Block RowsOf(float* by_query, const Tile& tile) const {
    return {by_query + tile.top * width_, tile.rows, width_, width_};
  }

  Scores ScoresOf(const Tile& tile) const {
    return {scores_,      tile.rows, tile.count,
            kScoreStride, scale_,    attention_.causal ? tile.top - tile.first + 1 : tile.count};
  }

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
    float* block = blocks_ + half * kKeysAtOnce * width_;
    const auto pair = [&](int64_t i) {
      return Pair(attention_.inputs, half, first + i, key_column_);
    };
    for (int64_t i = 0; i < count; ++i) {
      if (first + i + kRowsAhead < keys_) Prefetch(pair(i + kRowsAhead));
      Read(pair(i), block + i * width_);
    }
    return {block, count, width_, width_};
  }

  void Scatter(Half half, int64_t first, const Block& block, const AttentionInputs& results) const {
    const auto pair = [&](int64_t i) { return Pair(results, half, first + i, column_); };
    for (int64_t i = 0; i < block.rows; ++i) {
      if (first + i + kRowsAhead < keys_) Prefetch(pair(i + kRowsAhead));
      Write(block.data + i * width_, pair(i));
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
  const int64_t key_column_;
  const int64_t rows_ = attention_.queries;
  const int64_t keys_ = attention_.keys + (attention_.inputs.extra.data == nullptr ? 0 : 1);
  const int64_t width_ = attention_.head_width;
  const int64_t value_bytes_ = attention_.bfloat16 ? 2 : 4;
  const float scale_ = 1 / std::sqrt(static_cast<float>(width_));
  float* const log_sum_exp_;
  const int64_t room_ =
      BlockProducts::ScratchFloats(kQueriesAtOnce, std::max(width_, kScoreStride));
  // The scratch memory is sized for backward, which needs the most: three [rows, width] matrices,
  // one value per row, two tiles of scores, and four blocks of keys or values.
  float* free_ =
      ThreadScratch(RoundUp(rows_, 16) * (3 * width_ + 1) + 2 * kQueriesAtOnce * kScoreStride +
                    4 * kKeysAtOnce * width_ + room_);
  float* const queries_ = Take(rows_ * width_);
  float* const scores_ = Take(kQueriesAtOnce * kScoreStride);
  float* const blocks_ = Take(2 * kKeysAtOnce * width_);  // One of keys, and one of values.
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
