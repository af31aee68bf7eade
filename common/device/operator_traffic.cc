#include "common/device/operator_traffic.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/strip.h"
#include "common/device/interceptor.h"
#include "common/device/stand_in.h"
#include "torch/types.h"

namespace trainmark {
namespace {

bool IsAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

// Returns the bytes of the device tensors in `value`. A broadcast dimension counts once, and so
// does a tensor that appears several times in a list.
double BytesOf(const c10::IValue& value) {
  std::set<std::pair<const void*, double>> distinct;
  ForEachTensor(value, [&](const torch::Tensor& tensor) {
    if (!IsGpuOrStandIn(tensor.device())) return;
    double bytes = tensor.element_size();
    for (int axis = 0; axis < tensor.dim(); ++axis) {
      if (tensor.stride(axis) != 0) bytes *= tensor.size(axis);
    }
    distinct.emplace(tensor.const_data_ptr(), bytes);
  });
  double total = 0;
  for (const auto& [address, bytes] : distinct) total += bytes;
  return total;
}

bool IsFree(std::string_view name, const c10::FunctionSchema& schema) {
  const c10::AliasInfo* alias =
      schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
  return (alias != nullptr && !alias->isWrite()) || name.starts_with("empty") ||
         name.starts_with("new_empty") ||
         IsAnyOf(name, {"_unsafe_view", "_local_scalar_dense", "resize_", "squeeze_", "unsqueeze_",
                        "detach_", "record_stream", "_fused_sdp_choice"});
}

// Returns the bytes that an operator reads and writes in argument `index`. `written` is the size in
// bytes of the results that the operator allocates.
double ArgumentTraffic(std::string_view name, const c10::FunctionSchema& schema,
                       std::span<const c10::IValue> arguments, size_t index, double written) {
  const double bytes = BytesOf(arguments[index]);
  const bool first = index == 0;
  // These look only at the shape.
  if (first && (name.ends_with("_like") || name.starts_with("new_"))) return 0;
  if (index == 1 && name == "max_pool2d_with_indices_backward") return 0;
  if (first && name == "addmm" &&
      arguments[schema.argumentIndexWithName("beta").value()].toScalar().equal(0))
    return 0;
  // These touch only the elements that their indices name.
  if (first && IsAnyOf(name, {"index", "index_select", "gather", "embedding"})) return written;
  if (first && name.starts_with("_embedding_bag") && !name.ends_with("backward")) {
    return 1.0 * arguments[0].toTensor()[0].nbytes() * arguments[1].toTensor().numel();
  }
  if (first && IsAnyOf(name, {"index_add_", "scatter_add_"})) return 2 * BytesOf(arguments[3]);
  // These pass over their input twice.
  if (name == "native_batch_norm" && first) return 2 * bytes;
  if (name == "native_batch_norm_backward" && index < 2) return 2 * bytes;
  if (name == "convolution_backward" && first) {
    const c10::List<bool> wanted = arguments[10].toBoolList();
    return (wanted.get(0) + wanted.get(1) + wanted.get(2)) * bytes;
  }

  if (!schema.is_mutable({c10::SchemaArgType::input, index})) return bytes;
  const bool overwritten = schema.arguments()[index].is_out() ||
                           IsAnyOf(name, {"copy_", "fill_", "zero_", "_foreach_copy_"});
  return overwritten ? bytes : 2 * bytes;
}

double LaunchesOf(std::string_view name, std::span<const c10::IValue> arguments) {
  constexpr double kTensorsInLaunch = 48;
  if (name.starts_with("_foreach_") || name.starts_with("_fused_")) {
    return std::ceil(arguments[0].toListRef().size() / kTensorsInLaunch);
  }
  if (name == "convolution_backward") {
    const c10::List<bool> wanted = arguments[10].toBoolList();
    return wanted.get(0) + wanted.get(1) + wanted.get(2);
  }
  return name.starts_with("native_batch_norm") ? 2 : 1;
}

}  // namespace

Cost TrafficOf(const c10::FunctionSchema& schema, std::span<const c10::IValue> arguments,
               std::span<const c10::IValue> results) {
  const std::string_view name = absl::StripPrefix(schema.name(), "aten::");
  if (IsFree(name, schema)) return {};
  double written = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    if (schema.returns()[i].alias_info() == nullptr) written += BytesOf(results[i]);
  }
  // A radix sort reads and writes its keys and their indices once for each byte of a key.
  if (name == "sort") {
    const double passes = arguments[0].toTensor().element_size();
    return {.bytes = 2 * passes * written, .launches = passes};
  }
  double bytes = written;
  for (size_t i = 0; i < arguments.size(); ++i) {
    bytes += ArgumentTraffic(name, schema, arguments, i, written);
  }
  return {.bytes = bytes, .launches = bytes > 0 ? LaunchesOf(name, arguments) : 0};
}

}  // namespace trainmark
