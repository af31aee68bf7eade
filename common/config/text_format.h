// Protobuf's text format, with errors that give the line.

#ifndef TRAINMARK_COMMON_CONFIG_TEXT_FORMAT_H_
#define TRAINMARK_COMMON_CONFIG_TEXT_FORMAT_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "google/protobuf/message.h"

namespace trainmark {

enum class UnknownKeys { kRefuse, kSkip };

// Replaces the contents of `message`. `origin` names the text in errors.
absl::Status ParseTextProto(const std::string& text, std::string_view origin, UnknownKeys unknown,
                            google::protobuf::Message& message);

// Reads a text proto that Trainmark wrote. Unknown keys are skipped, so that the caller can still
// read the version field of a file from a later release.
absl::Status ReadTextProto(const Path& path, google::protobuf::Message& message);

std::string ToTextProto(const google::protobuf::Message& message);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_TEXT_FORMAT_H_
