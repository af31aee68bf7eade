// Lets the cost meter count a model's heavy operators without computing them. These are matrix
// products, convolutions and attention, both forward and backward.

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

// Returns the flops and dummy results for the operator `name`, such as "addmm". Returns nullopt for
// any other kind of operator.
std::optional<SkippedProduct> SkipProduct(std::string_view name,
                                          std::span<const c10::IValue> arguments);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_PRODUCTS_H_
