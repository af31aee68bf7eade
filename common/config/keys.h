// Lists the keys of a configuration message, and finds those that an unknown name may stand for.

#ifndef TRAINMARK_COMMON_CONFIG_KEYS_H_
#define TRAINMARK_COMMON_CONFIG_KEYS_H_

#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/descriptor.h"

namespace trainmark {

struct DeclaredKey {
  std::string name;  // The dotted name, such as "schedule.epochs".
  const google::protobuf::FieldDescriptor* field;
};

// Returns the keys that a command line can set, in the order of their declarations. Keys within a
// list of sections are left out, since only a preset file can set them.
std::vector<DeclaredKey> ListKeys(const google::protobuf::Descriptor& config);

// Returns the keys that a user may mean by `name`: those that have it as their last part or as
// their section, and those that declare it under `also_called`. Dashes count as underscores.
std::vector<std::string> KeysMeantBy(std::string_view name,
                                     const google::protobuf::Descriptor& config);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_KEYS_H_
