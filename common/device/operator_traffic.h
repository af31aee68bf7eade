#ifndef TRAINMARK_COMMON_DEVICE_OPERATOR_TRAFFIC_H_
#define TRAINMARK_COMMON_DEVICE_OPERATOR_TRAFFIC_H_

#include <span>

#include "ATen/core/function_schema.h"
#include "ATen/core/ivalue.h"
#include "common/device/cost.h"

namespace trainmark {

// The bytes and launches that a call of one of LibTorch's operators takes on a GPU. As a rule it is
// one launch, which reads each argument once and writes each result once. A view or an allocation
// costs nothing.
Cost TrafficOf(const c10::FunctionSchema& schema, std::span<const c10::IValue> arguments,
               std::span<const c10::IValue> results);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_OPERATOR_TRAFFIC_H_
