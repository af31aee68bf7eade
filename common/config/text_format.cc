#include "common/config/text_format.h"

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/names.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"

namespace trainmark {
namespace {

namespace pb = google::protobuf;

constexpr int kMaxDepth = 100;

struct FirstError : pb::io::ErrorCollector {
  void RecordError(int line, int /*column*/, std::string_view message) override {
    if (text.empty()) text = absl::StrCat("line ", line + 1, ": ", message);
  }
  std::string text;
};

}  // namespace

absl::Status ParseTextProto(const std::string& text, std::string_view origin, UnknownKeys unknown,
                            pb::Message& message) {
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxDepth);
  parser.AllowUnknownField(unknown == UnknownKeys::kSkip);
  if (!parser.ParseFromString(QuoteNames(text, *message.GetDescriptor()), &message)) {
    return BadInput("%s, %s", origin, error.text);
  }
  return absl::OkStatus();
}

absl::Status ReadTextProto(const Path& path, pb::Message& message) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  return ParseTextProto(text, path.string(), UnknownKeys::kSkip, message);
}

std::string ToTextProto(const pb::Message& message) {
  std::string text;
  ABSL_CHECK(pb::TextFormat::PrintToString(message, &text));
  return text;
}

}  // namespace trainmark
