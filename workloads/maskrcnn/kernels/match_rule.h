// The IoU thresholds by which Match (see matching.h) labels a box as positive, background or
// ignored.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCH_RULE_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCH_RULE_H_

#include "common/kernels/gpu/kernel.h"

namespace trainmark::maskrcnn {

// A box's match is either the index of an object or one of these two values.
inline constexpr int kBackground = -1;
inline constexpr int kIgnored = -2;

struct MatchRule {
  // Returns the match of a box whose highest IoU is `overlap`, with `object`.
  TM_DEVICE int MatchOf(float overlap, int object) const {
    return overlap >= positive ? object : overlap >= negative ? kIgnored : kBackground;
  }

  float positive;  // A box with at least this IoU is positive.
  float negative;  // A box with less than this IoU is background.
  // Like torchvision's allow_low_quality_matches: the boxes with an object's highest IoU are
  // positive even below the threshold. Each is still matched with the object that it overlaps most.
  bool allow_low_quality;
  float side_offset;  // See corners.h.
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCH_RULE_H_
