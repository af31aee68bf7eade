#include "common/config/keys.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/config/key.pb.h"

namespace trainmark {

std::vector<DeclaredKey> ListKeys(const google::protobuf::Descriptor& config) {
  std::vector<DeclaredKey> keys;
  for (int i = 0; i < config.field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = config.field(i);
    if (field->message_type() == nullptr) {
      keys.push_back({std::string(field->name()), field});
    } else if (!field->is_repeated()) {
      for (const DeclaredKey& inner : ListKeys(*field->message_type()))
        keys.push_back({absl::StrCat(field->name(), ".", inner.name), inner.field});
    }
  }
  return keys;
}

std::vector<std::string> KeysMeantBy(std::string_view name,
                                     const google::protobuf::Descriptor& config) {
  const std::string word = absl::StrReplaceAll(name, {{"-", "_"}});
  const std::string last_part = word.substr(word.rfind('.') + 1);
  std::vector<std::string> meant;
  for (const auto& [known, field] : ListKeys(config)) {
    const auto& other_names = field->options().GetExtension(key).also_called();
    if (known == word || known.ends_with("." + word) || known.starts_with(word + ".") ||
        std::ranges::count(other_names, last_part) > 0) {
      meant.push_back(known);
    }
  }
  return meant;
}

}  // namespace trainmark
