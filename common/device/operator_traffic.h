// The cost meter's model of the memory traffic and launches of LibTorch's operators.

#ifndef TRAINMARK_COMMON_DEVICE_OPERATOR_TRAFFIC_H_
#define TRAINMARK_COMMON_DEVICE_OPERATOR_TRAFFIC_H_

#include <span>

#include "ATen/core/function_schema.h"
#include "ATen/core/ivalue.h"
#include "common/device/cost.h"

namespace trainmark {

// Estimates the bytes and launches that one call of a LibTorch operator costs a GPU. Most operators
// are one launch that reads each argument once and writes each result once. Views and allocations
// cost nothing.
Cost TrafficOf(const c10::FunctionSchema& schema, std::span<const c10::IValue> arguments,
               std::span<const c10::IValue> results);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_OPERATOR_TRAFFIC_H_
