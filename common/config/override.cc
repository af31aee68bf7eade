#include "common/config/override.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/keys.h"
#include "common/config/names.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"
#include "utf8_validity.h"

namespace trainmark {
namespace {

namespace pb = google::protobuf;

struct IgnoreErrors : pb::io::ErrorCollector {
  void RecordError(int /*line*/, int /*column*/, std::string_view /*message*/) override {}
};

absl::Status UnknownKey(std::string_view name, const pb::Descriptor& config) {
  if (const std::vector<std::string> meant = KeysMeantBy(name, config); !meant.empty()) {
    return BadInput("unknown key '%s'; did you mean '%s'?", name, absl::StrJoin(meant, "' or '"));
  }
  std::vector<std::string> keys;
  for (const DeclaredKey& known : ListKeys(config)) keys.push_back(known.name);
  const std::optional<std::string> nearest = NearestWord(name, keys);
  if (nearest) return BadInput("unknown key '%s'; did you mean '%s'?", name, *nearest);
  return BadInput("unknown key '%s'; the config command lists all keys", name);
}

std::string Expectation(const pb::FieldDescriptor& field, std::string_view value) {
  if (const pb::EnumDescriptor* choices = field.enum_type()) {
    std::vector<std::string> names;
    names.reserve(choices->value_count());
    for (int i = 0; i < choices->value_count(); ++i) names.emplace_back(choices->value(i)->name());
    return Suggest(value, names);
  }
  if (field.cpp_type() == pb::FieldDescriptor::CPPTYPE_BOOL) return "expected true or false";
  if (field.cpp_type() == pb::FieldDescriptor::CPPTYPE_DOUBLE) return "expected a number";
  return "expected a whole number in decimal, with no leading zero";
}

// Sets a single field, or adds to a repeated one.
absl::Status Assign(std::string_view value, const pb::FieldDescriptor& field,
                    pb::Message& section) {
  if (field.cpp_type() == pb::FieldDescriptor::CPPTYPE_STRING && !field.is_repeated()) {
    if (!utf8_range::IsStructurallyValid(value)) return BadInput("the value is not UTF-8 text");
    section.GetReflection()->SetString(&section, &field, std::string(value));
    return absl::OkStatus();
  }
  value = absl::StripAsciiWhitespace(value);
  if (IsListOfNames(field)) {
    if (!IsName(value)) return BadInput("cannot use '%s'; expected a name", value);
    section.GetReflection()->AddString(&section, &field, std::string(value));
    return absl::OkStatus();
  }
  // Protobuf's text format would read 010 as octal, so leading zeros are rejected.
  const bool octal = value.size() > 1 && value[0] == '0' && absl::ascii_isdigit(value[1]);
  IgnoreErrors ignore;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&ignore);
  if (!octal && parser.ParseFieldValueFromString(value, &field, &section)) return absl::OkStatus();
  return BadInput("cannot use '%s'; %s", value, Expectation(field, value));
}

absl::Status Replace(std::string_view value, const pb::FieldDescriptor& field,
                     pb::Message& section) {
  section.GetReflection()->ClearField(&section, &field);
  // An empty value unsets a key that has no default. For any other key, the likely cause is an
  // unset shell variable.
  if (value.empty()) {
    return field.has_default_value() ? BadInput("the value is missing") : absl::OkStatus();
  }
  if (!field.is_repeated()) return Assign(value, field, section);
  const std::string_view list = absl::StripSuffix(absl::StripPrefix(value, "["), "]");
  for (const std::string_view item : absl::StrSplit(list, ',')) {
    TM_RETURN_IF_ERROR(Assign(item, field, section));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplyOverride(std::string_view assignment, pb::Message& config) {
  const std::pair<std::string_view, std::string_view> sides =
      absl::StrSplit(assignment, absl::MaxSplits('=', 1));
  const auto [name, value] = sides;
  const std::vector<std::string_view> path = absl::StrSplit(name, '.');
  pb::Message* section = &config;
  for (size_t depth = 0;; ++depth) {
    const pb::FieldDescriptor* field = section->GetDescriptor()->FindFieldByName(path[depth]);
    const bool last = depth + 1 == path.size();
    if (field == nullptr) break;
    // A list of sections can be emptied here, but filled only in a preset.
    const bool empties_list = last && field->is_repeated() && value.empty();
    if (!empties_list && last != (field->message_type() == nullptr)) break;
    if (last) return At(name, Replace(value, *field, *section));
    if (field->is_repeated()) break;
    section = section->GetReflection()->MutableMessage(section, field);
  }
  return UnknownKey(name, *config.GetDescriptor());
}

}  // namespace trainmark
