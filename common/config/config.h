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
  // A configuration with the fields of all `parts` side by side, at their defaults. That is how the
  // keys of every workload and the keys of one share a namespace. Their names and numbers must
  // differ.
  explicit Config(const std::vector<const google::protobuf::Descriptor*>& parts);
  Config(const Config& other);
  Config(Config&&) noexcept;
  ~Config();

  // Sets the keys in a text proto. `origin` names the text in errors.
  absl::Status MergeText(const std::string& text, std::string_view origin);

  // Applies "section.key=value". Text needs no quotes; a list is "1,2,3" and replaces the old one.
  absl::Status Override(std::string_view assignment);

  // Sets the keys that are set in a message of one of the parts.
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

  // A text proto with defaults written out, so that it means the same if they ever change.
  std::string ToText() const;
  // The same, with each key's description as a comment.
  std::string ToDescribedText() const;

  // "key: <before's value> -> <ours>" for each changed key whose role binds at least as `role`
  // does.
  std::vector<std::string> ChangesFrom(const Config& before, Key::Role role) const;

  // The value of a key that is text.
  std::string Text(std::string_view name) const;

  // Every key that has a value.
  std::vector<Setting> Settings() const { return ListSettings(*message_); }

  // Those that have a value, and whose role binds at least as `role` does.
  std::vector<std::string> Keys(Key::Role role) const;

  // Every key that is declared outside a list of sections, by its dotted name.
  std::map<std::string, Key> Declarations() const;

 private:
  struct Schema;

  std::shared_ptr<Schema> schema_;
  std::unique_ptr<google::protobuf::Message> message_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_CONFIG_H_
