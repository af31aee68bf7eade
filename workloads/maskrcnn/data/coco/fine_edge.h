// Rasterizes the edges of a polygon exactly as the COCO API does, on a CPU or a GPU. Vertices are
// rounded to a "fine" grid with five times the resolution of the pixels, and each edge is stepped
// along on that grid. Where an edge crosses the centre of a column of pixels, the mask is inverted
// from that row downwards:
//
//   const FineEdge edge(x0, y0, x1, y1);  // In pixels.
//   for (int x = edge.first_column(); x < std::min(edge.end_column(), width); ++x) {
//     InvertColumnFrom(x, edge.RowAt(x, height));
//   }

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_FINE_EDGE_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_FINE_EDGE_H_

#include <algorithm>
#include <cmath>

#include "common/kernels/gpu/kernel.h"

namespace trainmark::coco {

inline constexpr int kFineSteps = 5;

// Coordinates are limited to this magnitude, so that they fit an int on the fine grid.
inline constexpr double kMaxCoordinate = 1e8;

TM_DEVICE int ToFine(double coordinate) {
  const double clamped = std::fmin(std::fmax(coordinate, -kMaxCoordinate), kMaxCoordinate);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): this is how the COCO API rounds.
  return static_cast<int>(gpu::MultiplyUnfused(clamped, 1.0 * kFineSteps) + 0.5);
}

class FineEdge {
 public:
  TM_DEVICE FineEdge(double x0, double y0, double x1, double y1) {
    const int xa = ToFine(x0), ya = ToFine(y0), xb = ToFine(x1), yb = ToFine(y1);
    steep_ = std::abs(xb - xa) < std::abs(yb - ya);
    const bool reversed = steep_ ? ya > yb : xa > xb;
    x_ = reversed ? xb : xa;
    y_ = reversed ? yb : ya;
    dx_ = reversed ? xa - xb : xb - xa;
    dy_ = reversed ? ya - yb : yb - ya;
  }

  // The edge crosses the columns [first_column, end_column). Negative columns are left out.
  TM_DEVICE int first_column() const { return ColumnFrom(x_ + std::min(dx_, 0)); }
  TM_DEVICE int end_column() const { return ColumnFrom(x_ + std::max(dx_, 0)); }

  // Returns the first row below the edge, in [0, height]. The edge must cross `column`.
  TM_DEVICE int RowAt(int column, int height) const {
    const int middle = kFineSteps * column + kFineSteps / 2;
    const double slope = 1.0 * (steep_ ? dx_ : dy_) / (steep_ ? dy_ : dx_);
    const int fine = steep_ ? SteepCrossing(middle, slope) : FlatCrossing(middle, slope);
    return std::min(ColumnFrom(fine), height);
  }

 private:
  // Returns the first column or row whose centre is at or after a fine coordinate.
  TM_DEVICE static int ColumnFrom(int fine) {
    return std::max(fine + kFineSteps / 2, 0) / kFineSteps;
  }

  TM_DEVICE static int Along(int start, double slope, double steps) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): as above.
    return static_cast<int>(start + gpu::MultiplyUnfused(slope, steps) + 0.5);
  }

  // Returns the fine y at the upper end of the step from fine column `middle` to the next one.
  TM_DEVICE int FlatCrossing(int middle, double slope) const {
    return Along(y_, slope, middle - x_ + (dy_ < 0 ? 1 : 0));
  }

  TM_DEVICE int SteepCrossing(int middle, double slope) const {
    // The division estimates the first step past `middle`, but rounding can put it off by one.
    // Evaluating the nearby steps as the COCO API does gives the exact one.
    const double guess = std::floor((middle + 0.5 - x_) / slope);
    const auto before = [&](double steps) {
      return (Along(x_, slope, steps) <= middle) == (dx_ > 0) ? 1 : 0;
    };
    return y_ + static_cast<int>(guess) - 1 + before(guess) + before(guess + 1);
  }

  bool steep_;
  // The start and extent on the fine grid. A steep edge points down, and any other to the right.
  int x_;
  int y_;
  int dx_;
  int dy_;
};

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_FINE_EDGE_H_
