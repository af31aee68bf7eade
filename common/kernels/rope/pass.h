// The arguments that the CPU and GPU kernels of rope.h share. All arrays are contiguous, and all
// but `rotations` have the same type.

#ifndef TRAINMARK_COMMON_KERNELS_ROPE_PASS_H_
#define TRAINMARK_COMMON_KERNELS_ROPE_PASS_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"

namespace trainmark {

struct RopePass {
  // Where one head of one token is read and written, as arrays and indices into them.
  struct Route {
    const void* from;
    int64_t from_index;
    void* to;
    int64_t to_index;
    bool rotates;
  };

  TM_DEVICE int heads() const { return query_heads + 2 * groups; }

  // `head` counts the heads of `qkv`.
  TM_DEVICE Route RouteOf(int64_t token, int head) const {
    const int64_t packed = (token * heads() + head) * width;
    const bool is_query = head < query_heads;
    const bool is_value = head >= query_heads + groups;
    void* part = is_query ? queries : is_value ? values : keys;
    const int64_t split =
        width * (is_query ? token * query_heads + head
                          : token * groups + head - query_heads - is_value * groups);
    if (backward) return {part, split, qkv, packed, !is_value};
    return {qkv, packed, part, split, !is_value};
  }

  int64_t tokens;  // Of all sequences.
  int length;
  int query_heads;
  int groups;
  int width;
  // If true, the arrays are gradients. The kernel then reads the three parts, rotates by the
  // opposite angles, and writes `qkv`.
  bool backward;
  const float* rotations;
  void* qkv;
  void* queries;
  void* keys;
  void* values;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ROPE_PASS_H_
