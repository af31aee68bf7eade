// A run's configuration: one protobuf message, made from a preset and overrides.
//
//   Config config({RunConfig::descriptor(), ResNetConfig::descriptor()});
//   TM_RETURN_IF_ERROR(config.MergeText(preset, "tiny"));
//   TM_RETURN_IF_ERROR(config.Override("schedule.epochs=3"));
//   TM_RETURN_IF_ERROR(config.Validate());
//   const RunConfig run = config.Get<RunConfig>();

#ifndef TRAINMARK_COMMON_CONFIG_CONFIG_H_
#define TRAINMARK_COMMON_CONFIG_CONFIG_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "common/config/key.pb.h"
#include "common/config/print.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace trainmark {

class Config {
 public:
  // Creates a configuration that has the fields of all `parts` side by side, at their defaults.
  // This lets the keys common to all workloads and one workload's own keys share a namespace. Field
  // names and numbers must be unique across the parts.
  explicit Config(const std::vector<const google::protobuf::Descriptor*>& parts);
  Config(const Config& other);
  Config(Config&&) noexcept;
  ~Config();

  // Sets the keys in a text proto. `origin` names the text in errors.
  absl::Status MergeText(const std::string& text, std::string_view origin);

  // Applies "section.key=value". Strings need no quotes. A list is written "1,2,3" and replaces the
  // old list.
  absl::Status Override(std::string_view assignment);

  // Merges in the fields that are set in `part`, whose type must be one of the constructor's
  // `parts`.
  void Merge(const google::protobuf::Message& part);

  // Checks that each number is finite and within the bounds of its key.
  absl::Status Validate() const;

  template <typename Part>
  Part Get() const {
    Part part;
    ABSL_CHECK(part.ParseFromString(message_->SerializeAsString()));
    part.DiscardUnknownFields();
    return part;
  }

  // Returns a text proto with the defaults written out, so that its meaning survives a later change
  // of the defaults.
  std::string ToText() const;
  // Like ToText, with each key's description as a comment.
  std::string ToDescribedText() const;

  // Returns "key: <value in before> -> <value here>" for each changed key whose role is `role` or
  // stricter (see Key::Role).
  std::vector<std::string> ChangesFrom(const Config& before, Key::Role role) const;

  // Returns the value of the string key with the dotted name `name`, which must exist.
  std::string Text(std::string_view name) const;

  // Every key that has a value.
  std::vector<Setting> Settings() const { return ListSettings(*message_); }

  // Returns the names of the keys that have a value and whose role is `role` or stricter.
  std::vector<std::string> Keys(Key::Role role) const;

  // Returns the annotation of every key, by dotted name. Keys inside repeated sections are omitted.
  std::map<std::string, Key> Declarations() const;

 private:
  struct Schema;

  std::shared_ptr<Schema> schema_;
  std::unique_ptr<google::protobuf::Message> message_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_CONFIG_H_
