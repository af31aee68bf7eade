// Identifies one rank among the ranks that share some work. `rank` is in [0, world_size).

#ifndef TRAINMARK_COMMON_SAMPLERS_SHARD_H_
#define TRAINMARK_COMMON_SAMPLERS_SHARD_H_

namespace trainmark {

struct Shard {
  int rank = 0;
  int world_size = 1;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_SAMPLERS_SHARD_H_
