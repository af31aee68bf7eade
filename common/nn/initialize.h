#ifndef TRAINMARK_COMMON_NN_INITIALIZE_H_
#define TRAINMARK_COMMON_NN_INITIALIZE_H_

#include <cstdint>
#include <string_view>

#include "torch/types.h"

namespace trainmark {

// Fills a parameter from a normal distribution. Its values depend only on the seed and its name,
// so all ranks agree, and adding a layer leaves the others as they were.
void FillNormal(const torch::Tensor& parameter, double deviation, uint64_t seed,
                std::string_view name);

// The same, from [-bound, bound). A row depends only on the seed, the name and its number, so
// `rows` may be any part of a parameter, from its row `first_row` on.
void FillUniform(const torch::Tensor& rows, double bound, uint64_t seed, std::string_view name,
                 int64_t first_row = 0);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_INITIALIZE_H_
