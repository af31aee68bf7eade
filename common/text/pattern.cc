#include "common/text/pattern.h"

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/str_replace.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include "pcre2.h"

namespace trainmark {
namespace {

std::string Pcre2Error(int code) {
  std::array<PCRE2_UCHAR, 256> message = {};
  pcre2_get_error_message(code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

// One thread's memory for matching.
struct MatchState {
  // The default limit of steps would stop a sound pattern on a few megabytes of spaces.
  MatchState() { pcre2_set_match_limit(context.get(), 100'000'000); }

  std::shared_ptr<pcre2_match_data> match = {pcre2_match_data_create(1, nullptr),
                                             pcre2_match_data_free};
  std::shared_ptr<pcre2_match_context> context = {pcre2_match_context_create(nullptr),
                                                  pcre2_match_context_free};
};

}  // namespace

absl::StatusOr<Pattern> Pattern::Compile(std::string_view expression) {
  // PCRE2's own \s also matches U+180E, which the tokenizers library does not count as a space.
  const std::string exact = absl::StrReplaceAll(
      expression,
      {{R"(\\)", R"(\\)"}, {R"(\s)", R"(\p{White_Space})"}, {R"(\S)", R"(\P{White_Space})"}});
  int error = 0;
  size_t offset = 0;
  Pattern pattern;
  pattern.code_.reset(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(exact.data()), exact.size(),
                    PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C, &error,
                    &offset, nullptr),
      pcre2_code_free);
  if (!pattern.code_) return BadInput("its pattern does not compile: %s", Pcre2Error(error));
  // Where the system forbids generated code, pcre2_match interprets the pattern.
  pcre2_jit_compile(pattern.code_.get(), PCRE2_JIT_COMPLETE);
  return pattern;
}

absl::Status Pattern::Split(std::string_view text,
                            absl::FunctionRef<absl::Status(std::string_view)> visit) const {
  thread_local const MatchState state;
  const size_t* bounds = pcre2_get_ovector_pointer(state.match.get());
  size_t done = 0;
  while (done < text.size()) {
    // Checking the encoding at each match would take quadratic time.
    const int result =
        pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), done,
                    PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, state.match.get(), state.context.get());
    if (result == PCRE2_ERROR_NOMATCH) return visit(text.substr(done));
    if (result < 0) return BadInput("the tokenizer's pattern failed: %s", Pcre2Error(result));
    // `visit` may match another pattern, which overwrites the bounds.
    const size_t begin = bounds[0];
    const size_t end = bounds[1];
    if (begin > done) TM_RETURN_IF_ERROR(visit(text.substr(done, begin - done)));
    TM_RETURN_IF_ERROR(visit(text.substr(begin, end - begin)));
    done = end;
  }
  return absl::OkStatus();
}

}  // namespace trainmark
