// Combines the verdicts of all ranks into the one set of fast paths that the job uses.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_CONSENSUS_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_CONSENSUS_H_

#include <span>
#include <string>
#include <vector>

#include "common/formats/json.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

struct Consensus {
  // A path that some ranks rejected for the same cause, with the evidence from the first such rank.
  struct RejectionByRanks {
    Rejection rejection;
    std::vector<int> ranks;
  };

  // `verdicts` is indexed by rank.
  explicit Consensus(std::span<const Verdict> verdicts);

  // Returns a warning for each of the `rejections`.
  std::vector<std::string> Describe() const;

  // Returns the summary's qualification.rejected, which docs/formats.md describes.
  Json RejectedAsJson() const;

  int ranks;
  PathNames passed;  // The paths that passed on every rank, sorted by name.
  std::vector<RejectionByRanks> rejections;
};

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_CONSENSUS_H_
