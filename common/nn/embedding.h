// Looks up the vectors of tokens in a dense table.

#ifndef TRAINMARK_COMMON_NN_EMBEDDING_H_
#define TRAINMARK_COMMON_NN_EMBEDDING_H_

#include "common/nn/linear.h"
#include "torch/types.h"

namespace trainmark {

// Returns the [N, width] fp32 rows of `table` that the [N] int64 `tokens` name. The table is the
// [vocabulary, width] weight of a Linear, so that the same layer can serve as a tied head. Under
// autocast the rows are rounded to its type, and their gradient is still summed in fp32.
torch::Tensor Embed(const torch::Tensor& tokens, const Linear& table);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_EMBEDDING_H_
