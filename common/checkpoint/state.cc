#include "common/checkpoint/state.h"

#include <algorithm>

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"

namespace trainmark {

void State::Add(const std::string& name, const torch::Tensor& value, std::optional<Rows> rows) {
  const bool added = tensors_.try_emplace(name, value.detach(), rows).second;
  ABSL_CHECK(added) << "two tensors are named " << name;
}

void State::Add(const torch::nn::Module& module) {
  for (const auto& parameter : module.named_parameters()) Add(parameter.key(), parameter.value());
  for (const auto& buffer : module.named_buffers()) Add(buffer.key(), buffer.value());
}

std::optional<State::Rows> State::RowsOf(const Parameter& parameter) {
  if (parameter.placement == Parameter::Placement::kReplicated) return std::nullopt;
  return Rows{parameter.first_row, parameter.global_shape[0], parameter.is_repeat};
}

void State::Add(const ParameterSet& parameters) {
  for (const Parameter& parameter : parameters) {
    Add(parameter.name, parameter.local, RowsOf(parameter));
  }
}

void State::Add(std::string_view prefix, const State& part) {
  for (const auto& [name, entry] : part.tensors_) {
    Add(absl::StrCat(prefix, name), entry.value, entry.rows);
  }
  for (const auto& [name, text] : part.texts_) AddText(absl::StrCat(prefix, name), *text);
}

bool State::is_sharded() const {
  return std::ranges::any_of(tensors_, [](const auto& named) {
    return named.second.rows && named.second.rows->total > 0;
  });
}

int64_t State::TotalBytes() const {
  int64_t bytes = 0;
  for (const auto& [name, entry] : tensors_) {
    const int64_t count =
        entry.rows ? entry.rows->total * c10::multiply_integers(entry.value.sizes().slice(1))
                   : entry.value.numel();
    bytes += count * entry.value.element_size();
  }
  return bytes;
}

}  // namespace trainmark
