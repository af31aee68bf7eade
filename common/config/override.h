// Applies command-line overrides to a configuration message.

#ifndef TRAINMARK_COMMON_CONFIG_OVERRIDE_H_
#define TRAINMARK_COMMON_CONFIG_OVERRIDE_H_

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace trainmark {

// Applies "section.key=value" to `config`. An empty value unsets a key that declares no default,
// and is bad input for any other key.
absl::Status ApplyOverride(std::string_view assignment, google::protobuf::Message& config);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_OVERRIDE_H_
