// Prints a configuration message, or lists its keys and values. An unset field shows its default.
// An unset field that declares no default has no value, and is omitted.

#ifndef TRAINMARK_COMMON_CONFIG_PRINT_H_
#define TRAINMARK_COMMON_CONFIG_PRINT_H_

#include <string>
#include <vector>

#include "common/config/key.pb.h"
#include "google/protobuf/message.h"

namespace trainmark {

enum class Descriptions { kOmit, kInclude };

// Returns a text proto.
std::string PrintConfig(const google::protobuf::Message& config, Descriptions descriptions);

struct Setting {
  std::string key;  // The dotted name, such as "schedule.epochs".
  std::string value;
  Key::Role role;
  bool
      is_double;  // Whether the key's type is double, which means that it is not a size or a count.
};

// Every key that has a value.
std::vector<Setting> ListSettings(const google::protobuf::Message& config);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_PRINT_H_
