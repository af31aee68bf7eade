#ifndef TRAINMARK_COMMON_SAMPLERS_SHARD_H_
#define TRAINMARK_COMMON_SAMPLERS_SHARD_H_

namespace trainmark {

// One rank's place among those that share the work.
struct Shard {
  int rank = 0;
  int world_size = 1;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_SAMPLERS_SHARD_H_
