// The operators that do a model's arithmetic, as the cost meter knows them: matrix products,
// convolutions and attention, forward and backward.

#ifndef TRAINMARK_COMMON_DEVICE_PRODUCTS_H_
#define TRAINMARK_COMMON_DEVICE_PRODUCTS_H_

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ATen/core/ivalue.h"

namespace trainmark {

struct SkippedProduct {
  double flops;                     // Counted as torch.utils.flop_counter does.
  std::vector<at::Tensor> results;  // Zeros, with the shapes and layouts of the true results.
};

// Nothing if `name`, such as "addmm", is another kind of operator.
std::optional<SkippedProduct> SkipProduct(std::string_view name,
                                          std::span<const c10::IValue> arguments);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_PRODUCTS_H_
