#include "workloads/maskrcnn/data/labels.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"

namespace trainmark::maskrcnn {
namespace {

std::string OneLine(const std::string& name) { return absl::StrReplaceAll(name, {{"\n", " "}}); }

}  // namespace

absl::StatusOr<Labels> Labels::Create(const std::vector<coco::Category>& categories,
                                      const ModelConfig& config) {
  const bool in_order = config.labels() == ModelConfig::in_order;
  if (in_order && std::ssize(categories) >= config.classes()) {
    return BadInput("there are %d categories, and the model has room for %d; add model.classes=%d",
                    categories.size(), config.classes() - 1, categories.size() + 1);
  }
  Labels labels;
  for (const coco::Category& category : categories) {
    const int64_t label = in_order ? labels.labels_.size() + 1 : category.id.number;
    if (label < 1 || label >= config.classes()) {
      return BadInput(
          "the category '%s' has the id %v, and the model has outputs for 1 to %d; add "
          "model.labels=in_order",
          category.name, category.id, config.classes() - 1);
    }
    labels.labels_[category.id.number] = label;
    labels.categories_[label] = {category.id, OneLine(category.name)};
  }
  return labels;
}

std::string Labels::ToText(std::span<const coco::Category> categories) {
  std::string text;
  for (const coco::Category& one : categories) {
    // An id that is text is written in hexadecimal after an "x", since it may hold spaces.
    const std::string id = one.id.text.empty() ? absl::StrCat(one.id.number)
                                               : "x" + absl::BytesToHexString(one.id.text);
    absl::StrAppend(&text, id, " ", OneLine(one.name), "\n");
  }
  return text;
}

absl::StatusOr<Labels> Labels::FromText(const std::string& text, const ModelConfig& config) {
  std::vector<coco::Category> categories;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, absl::MaxSplits(' ', 1));
    coco::Id& id = categories.emplace_back(coco::Id(), parts.second).id;
    if (parts.first.starts_with('x') && absl::HexStringToBytes(parts.first.substr(1), &id.text)) {
      id = coco::Id::OfText(id.text);
    } else if (!absl::SimpleAtoi(parts.first, &id.number)) {
      return BadInput("the weights' list of categories has the line '%s', without an id", line);
    }
  }
  return Create(categories, config);
}

const coco::Category* Labels::CategoryOf(int64_t label) const {
  const auto found = categories_.find(label);
  return found == categories_.end() ? nullptr : &found->second;
}

absl::Status Labels::CheckAgrees(std::span<const coco::Category> others) const {
  bool shared = false;
  for (const coco::Category& other : others) {
    const std::string name = OneLine(other.name);
    const auto same_name =
        name.empty() ? categories_.end()
                     : std::ranges::find(categories_, name,
                                         [](const auto& entry) { return entry.second.name; });
    const coco::Category* ours = labels_.contains(other.id.number)
                                     ? CategoryOf(LabelOf(other.id.number))
                                 : same_name != categories_.end() ? &same_name->second
                                                                  : nullptr;
    if (ours == nullptr) continue;
    shared = true;
    if (ours->id == other.id && (ours->name == name || ours->name.empty() || name.empty()))
      continue;
    return BadInput("its category %v is '%s', where the training data's category %v is '%s'",
                    other.id, name, ours->id, ours->name);
  }
  return shared ? absl::OkStatus() : BadInput("it has none of the training data's categories");
}

}  // namespace trainmark::maskrcnn
