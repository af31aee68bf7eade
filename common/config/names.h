// A key marked `names: true` is a list of identifiers that are written without quotes, as an enum's
// values are, though no .proto file lists them: `on: [graph, nms]`.

#ifndef TRAINMARK_COMMON_CONFIG_NAMES_H_
#define TRAINMARK_COMMON_CONFIG_NAMES_H_

#include <string>
#include <string_view>

#include "google/protobuf/descriptor.h"

namespace trainmark {

bool IsListOfNames(const google::protobuf::FieldDescriptor& field);

// Whether `text` consists of letters, digits and underscores, and does not start with a digit.
bool IsName(std::string_view text);

// Puts quotes around the names in a text proto of type `root`, so that protobuf's parser reads
// them. Every token stays on its line. Text without such names, or with a lexical error, is
// returned as it is.
std::string QuoteNames(const std::string& text, const google::protobuf::Descriptor& root);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CONFIG_NAMES_H_
