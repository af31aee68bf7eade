// A configuration message as text. A field that is not set shows its default. A field that is not
// set and declares no default has no value.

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
  std::string key;  // With its sections: "schedule.epochs".
  std::string value;
  Key::Role role;
  bool is_real;  // Whether it is a number with a fraction, and so no size or count.
};

// Every key that has a value.
std::vector<Setting> ListSettings(const google::protobuf::Message& config);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_PRINT_H_
