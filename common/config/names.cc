#include "common/config/names.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "common/config/key.pb.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

namespace trainmark {
namespace {

namespace pb = google::protobuf;
using pb::io::Tokenizer;

struct AnyError : pb::io::ErrorCollector {
  void RecordError(int /*line*/, int /*column*/, std::string_view /*message*/) override {
    seen = true;
  }
  bool seen = false;
};

}  // namespace

bool IsListOfNames(const pb::FieldDescriptor& field) {
  return field.options().GetExtension(key).names();
}

bool IsName(std::string_view text) { return Tokenizer::IsIdentifier(std::string(text)); }

std::string QuoteNames(const std::string& text, const pb::Descriptor& root) {
  pb::io::ArrayInputStream stream(text.data(), text.size());
  AnyError error;
  Tokenizer tokens(&stream, &error);
  tokens.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
  tokens.set_allow_f_after_float(true);

  // The stack of open sections. An unknown section is null.
  std::vector<const pb::Descriptor*> sections = {&root};
  const pb::FieldDescriptor* field = nullptr;
  bool in_list = false;
  bool changed = false;
  std::string quoted;
  for (int line = 0; tokens.Next();) {
    const std::string& word = tokens.current().text;
    const bool identifier = tokens.current().type == Tokenizer::TYPE_IDENTIFIER;
    const bool value = in_list || tokens.previous().text == ":";
    if (word == "{" || word == "<") {
      sections.push_back(field == nullptr ? nullptr : field->message_type());
    } else if ((word == "}" || word == ">") && sections.size() > 1) {
      sections.pop_back();
    } else if (identifier && !value) {
      field = sections.back() == nullptr ? nullptr : sections.back()->FindFieldByName(word);
    }
    const bool of_names = field != nullptr && IsListOfNames(*field);
    if (word == "[" || word == "]") in_list = of_names && word == "[";

    const char* quote = of_names && identifier && value ? "\"" : "";
    changed |= *quote != '\0';
    for (; line < tokens.current().line; ++line) quoted += '\n';
    absl::StrAppend(&quoted, quote, word, quote, " ");
  }
  return changed && !error.seen ? quoted : text;
}

}  // namespace trainmark
