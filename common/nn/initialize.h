// Random initialisation of parameters. The values depend only on the seed and the parameter's name,
// so all ranks agree, and adding a layer does not change the other layers.

#ifndef TRAINMARK_COMMON_NN_INITIALIZE_H_
#define TRAINMARK_COMMON_NN_INITIALIZE_H_

#include <cstdint>
#include <string_view>

#include "torch/types.h"

namespace trainmark {

// Each row depends only on the seed, the name and the row's index, so `rows` may be a slice of a
// parameter that starts at row `first_row`.

// Fills `rows` from a normal distribution with mean zero and standard deviation `deviation`.
void FillNormal(const torch::Tensor& rows, double deviation, uint64_t seed, std::string_view name,
                int64_t first_row = 0);

// Fills `rows` uniformly from [-bound, bound).
void FillUniform(const torch::Tensor& rows, double bound, uint64_t seed, std::string_view name,
                 int64_t first_row = 0);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_INITIALIZE_H_
