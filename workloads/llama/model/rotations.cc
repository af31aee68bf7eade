#include "workloads/llama/model/rotations.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace trainmark::llama {

torch::Tensor Rotations(const RopeConfig& config, int64_t head_width, int64_t length) {
  std::vector<double> frequencies;
  for (int64_t channel = 0; channel < head_width; channel += 2) {
    const double frequency = std::pow(config.base(), -1.0 * channel / head_width);
    const double turns = config.original_length() * frequency / (2 * std::numbers::pi);
    const double kept = (turns - config.low_turns()) / (config.high_turns() - config.low_turns());
    frequencies.push_back(
        std::lerp(frequency / config.factor(), frequency, std::clamp(kept, 0.0, 1.0)));
  }
  const torch::Tensor angles = torch::outer(torch::arange(length, torch::kDouble),
                                            torch::tensor(frequencies, torch::kDouble));
  return torch::cat({angles.cos(), angles.sin()}, 1).to(torch::kFloat);
}

}  // namespace trainmark::llama
