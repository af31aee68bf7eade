#include "common/config/print.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/config/names.h"
#include "google/protobuf/text_format.h"
#include "utf8_validity.h"

namespace trainmark {
namespace {

namespace pb = google::protobuf;

std::optional<std::string> ValueOf(const pb::Message& section, const pb::FieldDescriptor& field) {
  pb::TextFormat::Printer printer;
  printer.SetUseUtf8StringEscaping(true);
  const pb::Reflection& reflection = *section.GetReflection();
  if (!field.is_repeated()) {
    if (!reflection.HasField(section, &field) && !field.has_default_value()) return std::nullopt;
    std::string value;
    printer.PrintFieldValueToString(section, &field, -1, &value);
    // A path may contain any bytes, but the stored configuration must be UTF-8, so escape them.
    if (utf8_range::IsStructurallyValid(value)) return value;
    printer.SetUseUtf8StringEscaping(false);
    printer.PrintFieldValueToString(section, &field, -1, &value);
    return value;
  }
  std::vector<std::string> items(reflection.FieldSize(section, &field));
  for (int i = 0; i < items.size(); ++i) {
    printer.PrintFieldValueToString(section, &field, i, &items[i]);
    if (IsListOfNames(field)) items[i] = reflection.GetRepeatedString(section, &field, i);
  }
  return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
}

std::vector<const pb::Message*> Subsections(const pb::Message& section,
                                            const pb::FieldDescriptor& field) {
  const pb::Reflection& reflection = *section.GetReflection();
  if (!field.is_repeated()) return {&reflection.GetMessage(section, &field)};
  std::vector<const pb::Message*> subsections(reflection.FieldSize(section, &field));
  for (int i = 0; i < subsections.size(); ++i) {
    subsections[i] = &reflection.GetRepeatedMessage(section, &field, i);
  }
  return subsections;
}

void Print(const pb::Message& section, Descriptions descriptions, const std::string& indent,
           std::string& out) {
  const bool described = descriptions == Descriptions::kInclude;
  for (int i = 0; i < section.GetDescriptor()->field_count(); ++i) {
    const pb::FieldDescriptor& field = *section.GetDescriptor()->field(i);
    if (described)
      absl::StrAppend(&out, indent, "# ", field.options().GetExtension(key).doc(), "\n");
    bool printed = false;
    if (field.message_type() != nullptr) {
      for (const pb::Message* subsection : Subsections(section, field)) {
        absl::StrAppend(&out, indent, field.name(), " {\n");
        Print(*subsection, descriptions, indent + "  ", out);
        absl::StrAppend(&out, indent, "}\n");
        printed = true;
      }
    } else if (const std::optional<std::string> value = ValueOf(section, field)) {
      absl::StrAppend(&out, indent, field.name(), ": ", *value, "\n");
      printed = true;
    }
    if (described && !printed) absl::StrAppend(&out, indent, "# ", field.name(), " is not set\n");
  }
}

void List(const pb::Message& section, const std::string& prefix, Key::Role section_role,
          std::vector<Setting>& settings) {
  for (int i = 0; i < section.GetDescriptor()->field_count(); ++i) {
    const pb::FieldDescriptor& field = *section.GetDescriptor()->field(i);
    const Key& annotation = field.options().GetExtension(key);
    const Key::Role role = annotation.has_role() ? annotation.role() : section_role;
    const std::string name = absl::StrCat(prefix, field.name());
    if (field.message_type() != nullptr) {
      for (int index = 0; const pb::Message* subsection : Subsections(section, field)) {
        const std::string place = field.is_repeated() ? absl::StrCat("[", index++, "]") : "";
        List(*subsection, absl::StrCat(name, place, "."), role, settings);
      }
    } else if (const std::optional<std::string> value = ValueOf(section, field)) {
      settings.push_back(
          {name, *value, role, field.cpp_type() == pb::FieldDescriptor::CPPTYPE_DOUBLE});
    }
  }
}

}  // namespace

std::string PrintConfig(const pb::Message& config, Descriptions descriptions) {
  std::string out;
  Print(config, descriptions, "", out);
  return out;
}

std::vector<Setting> ListSettings(const pb::Message& config) {
  std::vector<Setting> settings;
  List(config, "", Key::RECIPE, settings);
  return settings;
}

}  // namespace trainmark
