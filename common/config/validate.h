// Checks the values of a configuration against the bounds that its keys declare (see key.proto).

#ifndef TRAINMARK_COMMON_CONFIG_VALIDATE_H_
#define TRAINMARK_COMMON_CONFIG_VALIDATE_H_

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace trainmark {

// Checks that each number set in `config`, at any depth, is finite and within its key's bounds.
absl::Status ValidateBounds(const google::protobuf::Message& config);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_VALIDATE_H_
