#include "common/config/validate.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/key.pb.h"
#include "google/protobuf/text_format.h"

namespace trainmark {
namespace {

namespace pb = google::protobuf;

// `index` is -1 for a field that is not repeated.
absl::Status ValidateValue(const pb::Message& section, const pb::FieldDescriptor& field, int index,
                           const std::string& name) {
  std::string text;
  pb::TextFormat::PrintFieldValueToString(section, &field, index, &text);
  double number = 0;
  if (!absl::SimpleAtod(text, &number)) return absl::OkStatus();
  const Key& annotation = field.options().GetExtension(key);
  if (!std::isfinite(number)) return BadInput("%s is %s; use a finite number", name, text);
  if (annotation.has_at_least() && number < annotation.at_least()) {
    return BadInput("%s is %s; use at least %.12g", name, text, annotation.at_least());
  }
  if (annotation.has_at_most() && number > annotation.at_most()) {
    return BadInput("%s is %s; use at most %.12g", name, text, annotation.at_most());
  }
  return absl::OkStatus();
}

absl::Status ValidateSection(const pb::Message& section, const std::string& prefix) {
  const pb::Reflection& reflection = *section.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(section, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    const std::string name = absl::StrCat(prefix, field->name());
    const bool repeated = field->is_repeated();
    for (int i = 0; i < (repeated ? reflection.FieldSize(section, field) : 1); ++i) {
      if (field->message_type() == nullptr) {
        TM_RETURN_IF_ERROR(ValidateValue(section, *field, repeated ? i : -1, name));
      } else {
        TM_RETURN_IF_ERROR(ValidateSection(repeated
                                               ? reflection.GetRepeatedMessage(section, field, i)
                                               : reflection.GetMessage(section, field),
                                           name + "."));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateBounds(const pb::Message& config) { return ValidateSection(config, ""); }

}  // namespace trainmark
