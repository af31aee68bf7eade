#include "common/formats/state_dict.h"

#include <algorithm>
#include <functional>
#include <set>

#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

constexpr int kMaxDepth = 4;
constexpr size_t kMaxDimensions = 64;

// In order of preference.
constexpr std::string_view kUsualKeys[] = {"state_dict", "model_state_dict", "model_state",
                                           "model",      "module",           "net"};

bool IsTensor(const PickleValue& value) {
  return value.callee().starts_with("torch._utils._rebuild_") ||
         value.callee().starts_with("torch._tensor._rebuild_");
}

absl::StatusOr<std::vector<int64_t>> Counts(const PickleValue& tuple) {
  if (tuple.items.size() > kMaxDimensions) return BadInput("it has too many dimensions");
  std::vector<int64_t> counts;
  for (const PickleValue* item : tuple.items) {
    if (item->kind != PickleValue::Kind::kInteger || item->integer < 0) {
      return BadInput("its shape is damaged");
    }
    counts.push_back(item->integer);
  }
  return counts;
}

absl::StatusOr<TensorRecord> DescribeTensor(const PickleValue& value) {
  const bool parameter = value.callee().starts_with("torch._utils._rebuild_parameter");
  const PickleValue& call = parameter ? (*value.arguments)[0] : value;
  // A tensor with attributes of its own wraps the usual call.
  const bool wrapped = call.callee() == "torch._tensor._rebuild_from_type_v2";
  const std::string_view function = wrapped ? (*call.arguments)[0].text : call.callee();
  if (function != "torch._utils._rebuild_tensor_v2" && function != "torch._utils._rebuild_tensor") {
    return BadInput("it is no plain, dense tensor (%s)", function);
  }
  const PickleValue& arguments = wrapped ? (*call.arguments)[2] : *call.arguments;
  if (arguments[0].kind != PickleValue::Kind::kPersistent || arguments[1].integer < 0) {
    return BadInput("its storage is damaged");
  }
  TensorRecord tensor = {DescribeStorage(arguments[0]), arguments[1].integer};
  TM_ASSIGN_OR_RETURN(tensor.shape, Counts(arguments[2]));
  TM_ASSIGN_OR_RETURN(tensor.strides, Counts(arguments[3]));
  return tensor;
}

struct Candidate {
  const PickleValue* dict;
  std::vector<std::string_view> keys;
  int64_t tensors;
};

struct StateDictSearch {
  // Adds `dict` and its nested dicts to `found` if they hold tensors. If one of kUsualKeys leads to
  // such a dict, the other keys of `dict` are not searched.
  void From(const PickleValue& dict, const std::vector<std::string_view>& keys) {
    if (keys.size() > kMaxDepth || exhausted() || !seen.insert(&dict).second) return;
    const auto entries = dict.Entries();
    entries_read += entries.size();
    const auto descend = [&](std::string_view key, const PickleValue& value) {
      std::vector<std::string_view> longer = keys;
      longer.push_back(key);
      From(value, longer);
    };
    const size_t before = found.size();
    for (const std::string_view usual : kUsualKeys) {
      for (const auto& [key, value] : entries) {
        if (key == usual) descend(key, *value);
      }
      if (found.size() > before) return;
    }
    const int64_t tensors =
        std::ranges::count_if(entries, [](const auto& entry) { return IsTensor(*entry.second); });
    if (tensors > 0) found.push_back({&dict, keys, tensors});
    for (const auto& [key, value] : entries) descend(key, *value);
  }

  // Dicts may share their entries, so a small file could expand to a huge number of entries.
  bool exhausted() const { return entries_read > Pickle::kMaxValues; }

  std::vector<Candidate> found;
  std::set<const PickleValue*> seen;
  size_t entries_read = 0;
};

absl::Status NoTensors(const PickleValue& root) {
  if (root.callee().empty() || root.callee().starts_with("collections.") || IsTensor(root)) {
    return BadInput("it holds no dict of tensors; save model.state_dict()");
  }
  return BadInput("only running %s would read it, and nothing is run; save model.state_dict()",
                  root.callee());
}

}  // namespace

StorageRecord DescribeStorage(const PickleValue& value) {
  // ("storage", type, key, device, size)
  return {.key = (*value.target)[2].text, .type = (*value.target)[1].text};
}

absl::StatusOr<StateDict> FindStateDict(const Pickle& pickle, std::string_view preferred) {
  StateDictSearch search;
  std::vector<Candidate>& found = search.found;
  for (const auto& [key, value] : pickle.root().Entries()) {
    if (!key.empty() && key == preferred) search.From(*value, {key});
  }
  if (found.empty()) search.From(pickle.root(), {});
  if (search.exhausted())
    return BadInput("its dicts have more than %d entries", Pickle::kMaxValues);
  if (found.empty()) return NoTensors(pickle.root());
  std::ranges::stable_sort(found, std::greater(), &Candidate::tensors);
  StateDict result = {.place = absl::StrJoin(found[0].keys, "/")};
  if (found.size() > 1 && found[1].tensors == found[0].tensors) {
    return BadInput("either '%s' or '%s' could be the model; save one alone, or under 'model'",
                    result.place, absl::StrJoin(found[1].keys, "/"));
  }
  for (const auto& [name, value] : found[0].dict->Entries()) {
    if (!IsTensor(*value)) continue;
    absl::StatusOr<TensorRecord> tensor = DescribeTensor(*value);
    TM_RETURN_IF_ERROR(At(absl::StrCat("tensor ", name), tensor.status()));
    result.tensors[std::string(name)] = *std::move(tensor);
  }
  return result;
}

}  // namespace trainmark
