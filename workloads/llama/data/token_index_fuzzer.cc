#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/testing/fuzzing.h"
#include "workloads/llama/data/token_index.h"

namespace trainmark {

// The first byte is the size of the .bin file, which comes next. The index is the rest.
void Fuzz(std::string_view input) {
  if (input.empty()) return;
  const std::string_view tokens = input.substr(1, static_cast<uint8_t>(input[0]));
  // The sanitizer sees a read past the end of a copy.
  const std::vector<char> bin(tokens.begin(), tokens.end());
  const auto index = llama::TokenIndex::Parse(input.substr(1 + bin.size()), bin.size());
  if (!Accepted(index.status())) return;
  ABSL_CHECK_EQ(index->StartOf(0), 0);
  for (int64_t document = 0; document < index->documents(); ++document) {
    const int64_t length = index->StartOf(document + 1) - index->StartOf(document);
    ABSL_CHECK_GE(length, 0);
    std::vector<int64_t> read(length);
    index->Read({bin.data(), bin.size()}, index->StartOf(document), read);
  }
}

}  // namespace trainmark
