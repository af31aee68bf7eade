// From the verdicts of all ranks to the one set that they use.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_CONSENSUS_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_CONSENSUS_H_

#include <span>
#include <string>
#include <vector>

#include "common/formats/json.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

struct Consensus {
  // A path that ranks rejected for one cause, with the evidence of the first of them.
  struct Objection {
    Rejection rejection;
    std::vector<int> ranks;
  };

  // `verdicts` is by rank.
  explicit Consensus(std::span<const Verdict> verdicts);

  // A warning for each objection.
  std::vector<std::string> Describe() const;

  // The fields of the summary's `qualification` that docs/formats.md gives for `rejected`.
  Json RejectedAsJson() const;

  int ranks;
  Names passed;  // On every rank, in order of name.
  std::vector<Objection> objections;
};

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_CONSENSUS_H_
