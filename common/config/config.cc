#include "common/config/config.h"

#include <map>
#include <set>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/base/status_macros.h"
#include "common/config/keys.h"
#include "common/config/override.h"
#include "common/config/text_format.h"
#include "common/config/validate.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/dynamic_message.h"

namespace trainmark {

namespace pb = google::protobuf;

struct Config::Schema {
  pb::DescriptorPool pool{pb::DescriptorPool::generated_pool()};
  pb::DynamicMessageFactory factory;
};

Config::Config(const std::vector<const pb::Descriptor*>& parts)
    : schema_(std::make_shared<Schema>()) {
  pb::FileDescriptorProto file;
  file.set_name("joined_config.proto");
  pb::DescriptorProto& joined = *file.add_message_type();
  joined.set_name("Config");
  std::set<std::string_view> imports;
  for (const pb::Descriptor* part : parts) {
    for (int i = 0; i < part->field_count(); ++i) part->field(i)->CopyTo(joined.add_field());
    const pb::FileDescriptor& source = *part->file();
    imports.insert(source.name());
    for (int i = 0; i < source.dependency_count(); ++i)
      imports.insert(source.dependency(i)->name());
  }
  for (const std::string_view name : imports) file.add_dependency(name);
  const pb::FileDescriptor* built = schema_->pool.BuildFile(file);
  ABSL_CHECK(built != nullptr) << "the parts of a configuration clash";
  message_.reset(schema_->factory.GetPrototype(built->message_type(0))->New());
}

Config::Config(const Config& other) : schema_(other.schema_), message_(other.message_->New()) {
  message_->CopyFrom(*other.message_);
}

Config::Config(Config&&) noexcept = default;
Config::~Config() = default;

absl::Status Config::MergeText(const std::string& text, std::string_view origin) {
  // Parse into an empty message and then merge, because only parsing rejects a key that is given
  // twice.
  const std::unique_ptr<pb::Message> parsed(message_->New());
  TM_RETURN_IF_ERROR(ParseTextProto(text, origin, UnknownKeys::kRefuse, *parsed));
  message_->MergeFrom(*parsed);
  return absl::OkStatus();
}

absl::Status Config::Override(std::string_view assignment) {
  return ApplyOverride(assignment, *message_);
}

void Config::Merge(const pb::Message& part) {
  ABSL_CHECK(message_->MergeFromString(part.SerializeAsString()));
}

absl::Status Config::Validate() const { return ValidateBounds(*message_); }

std::string Config::ToText() const { return PrintConfig(*message_, Descriptions::kOmit); }

std::string Config::ToDescribedText() const {
  return PrintConfig(*message_, Descriptions::kInclude);
}

std::string Config::Text(std::string_view name) const {
  const pb::Message* section = message_.get();
  for (const std::string_view part : absl::StrSplit(name, '.')) {
    const pb::FieldDescriptor* field = section->GetDescriptor()->FindFieldByName(part);
    ABSL_CHECK(field != nullptr) << name;
    if (field->message_type() == nullptr)
      return section->GetReflection()->GetString(*section, field);
    section = &section->GetReflection()->GetMessage(*section, field);
  }
  ABSL_LOG(FATAL) << name << " is a section";
}

std::vector<std::string> Config::Keys(Key::Role role) const {
  std::vector<std::string> keys;
  for (Setting& setting : ListSettings(*message_)) {
    if (setting.role <= role) keys.push_back(std::move(setting.key));
  }
  return keys;
}

std::vector<std::string> Config::ChangesFrom(const Config& before, Key::Role role) const {
  std::map<std::string, std::pair<std::string, std::string>> values;
  for (Setting& old : ListSettings(*before.message_)) {
    if (old.role <= role) values[old.key] = {std::move(old.value), "not set"};
  }
  for (Setting& ours : ListSettings(*message_)) {
    if (ours.role > role) continue;
    values.try_emplace(ours.key, "not set", "").first->second.second = std::move(ours.value);
  }
  std::vector<std::string> changes;
  for (const auto& [name, value] : values) {
    if (value.first == value.second) continue;
    changes.push_back(absl::StrCat(name, ": ", value.first, " -> ", value.second));
  }
  return changes;
}

std::map<std::string, Key> Config::Declarations() const {
  std::map<std::string, Key> declarations;
  for (const auto& [name, field] : ListKeys(*message_->GetDescriptor()))
    declarations[name] = field->options().GetExtension(key);
  return declarations;
}

}  // namespace trainmark
