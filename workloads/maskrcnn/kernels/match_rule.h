#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCH_RULE_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCH_RULE_H_

#include "common/kernels/gpu/kernel.h"

namespace trainmark::maskrcnn {

// A box's match is the number of an object, or one of these.
inline constexpr int kBackground = -1;
inline constexpr int kIgnored = -2;

struct MatchRule {
  // Of a box whose largest overlap is with `object`.
  TM_DEVICE int MatchOf(float overlap, int object) const {
    return overlap >= positive ? object : overlap >= negative ? kIgnored : kBackground;
  }

  float positive;  // The least overlap that matches.
  float negative;  // Any less is background.
  // Whether the boxes that overlap an object most are positive however little that is. They too are
  // matched with the object that they overlap most.
  bool rescue;
  float extra;  // See corners.h.
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCH_RULE_H_
