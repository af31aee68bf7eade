// Parses one line of a JSON-lines file of text.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_RECORD_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_RECORD_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace simdjson::dom {
class parser;  // NOLINT(readability-identifier-naming): simdjson's name.
}

namespace trainmark::llama {

// Is added to a token that the model reads, but is not asked to predict.
inline constexpr uint32_t kNoLoss = uint32_t{1} << 31;

// Exactly one of `text`, `input` and `tokens` is set.
struct Record {
  std::optional<std::string_view> text = {};
  std::optional<std::string_view> input = {};
  std::optional<std::string_view> output = {};  // Only with `input`. A prompt may lack it.
  // From input_ids, with kNoLoss where `labels` has -100, and without the padding that
  // attention_mask marks.
  std::optional<std::vector<uint32_t>> tokens = {};
};

// Returns `tokens` without kNoLoss, up to the first that has a loss. If that is the very first,
// returns all.
std::vector<uint32_t> PromptOf(std::vector<uint32_t> tokens);

class RecordParser {
 public:
  RecordParser();
  ~RecordParser();

  // The result's strings are valid until the next call. Other fields are ignored, unless that would
  // lose part of an example. The error does not name the line.
  absl::StatusOr<Record> Parse(std::string_view line);

 private:
  std::unique_ptr<simdjson::dom::parser> parser_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_RECORD_H_
