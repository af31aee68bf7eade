// Which pixels a polygon covers, exactly as the COCO API decides it. It rounds the corners to a
// grid five times as fine as the pixels, and steps along each edge on that grid. Where an edge
// passes the middle of a column of pixels, the mask flips from there down.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_FINE_EDGE_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_FINE_EDGE_H_

#include <algorithm>
#include <cmath>

#include "common/kernels/gpu/kernel.h"

namespace trainmark::coco {

inline constexpr int kFineSteps = 5;

// Coordinates are at most this far from the origin, so that fine ones fit an int.
inline constexpr double kFarthest = 1e8;

TM_DEVICE int ToFine(double coordinate) {
  const double near = std::fmin(std::fmax(coordinate, -kFarthest), kFarthest);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): this is how the COCO API rounds.
  return static_cast<int>(gpu::RoundedProduct(near, 1.0 * kFineSteps) + 0.5);
}

class FineEdge {
 public:
  TM_DEVICE FineEdge(double x0, double y0, double x1, double y1) {
    const int xa = ToFine(x0), ya = ToFine(y0), xb = ToFine(x1), yb = ToFine(y1);
    steep_ = std::abs(xb - xa) < std::abs(yb - ya);
    const bool reversed = steep_ ? ya > yb : xa > xb;
    x_ = reversed ? xb : xa;
    y_ = reversed ? yb : ya;
    across_ = reversed ? xa - xb : xb - xa;
    down_ = reversed ? ya - yb : yb - ya;
  }

  // It crosses the columns [first_column, end_column), of those from 0 on.
  TM_DEVICE int first_column() const { return ColumnFrom(x_ + std::min(across_, 0)); }
  TM_DEVICE int end_column() const { return ColumnFrom(x_ + std::max(across_, 0)); }

  // The first row below the edge in a column that it crosses, from 0 to `height`.
  TM_DEVICE int RowAt(int column, int height) const {
    const int middle = kFineSteps * column + kFineSteps / 2;
    const double slope = 1.0 * (steep_ ? across_ : down_) / (steep_ ? down_ : across_);
    const int fine = steep_ ? SteepCrossing(middle, slope) : FlatCrossing(middle, slope);
    return std::min(ColumnFrom(fine), height);
  }

 private:
  // The first column or row whose middle is not before a fine coordinate.
  TM_DEVICE static int ColumnFrom(int fine) {
    return std::max(fine + kFineSteps / 2, 0) / kFineSteps;
  }

  TM_DEVICE static int Along(int start, double slope, double steps) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): as above.
    return static_cast<int>(start + gpu::RoundedProduct(slope, steps) + 0.5);
  }

  // The upper end of the step between `middle` and the next fine column.
  TM_DEVICE int FlatCrossing(int middle, double slope) const {
    return Along(y_, slope, middle - x_ + (down_ < 0 ? 1 : 0));
  }

  TM_DEVICE int SteepCrossing(int middle, double slope) const {
    // The division finds the first step past the middle but for rounding, which stepping decides.
    const double guess = std::floor((middle + 0.5 - x_) / slope);
    const auto before = [&](double steps) {
      return (Along(x_, slope, steps) <= middle) == (across_ > 0) ? 1 : 0;
    };
    return y_ + static_cast<int>(guess) - 1 + before(guess) + before(guess + 1);
  }

  bool steep_;
  // It runs down if it is steep, and else to the right.
  int x_;
  int y_;
  int across_;
  int down_;
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_FINE_EDGE_H_
