#include "workloads/maskrcnn/eval/font.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace trainmark::maskrcnn {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .-_?";

// In octal, so that each digit is a row of three dots.
constexpr std::array<int, kLetters.size()> kShapes = {
    025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655,
    044447, 057755, 065555, 025552, 065644, 025563, 065655, 034216, 072222, 055557, 055552,
    055775, 055255, 055222, 071247, 075557, 026227, 061247, 061216, 055711, 074616, 034757,
    071222, 075757, 075716, 000000, 000002, 000700, 000007, 061202};

}  // namespace

void ForEachDot(std::string_view text, absl::FunctionRef<void(int, int)> visit) {
  for (int left = 0; const char letter : text) {
    const int shape =
        kShapes[std::min(kLetters.find(absl::ascii_toupper(letter)), kLetters.size() - 1)];
    for (int dot = 0; dot < 3 * kLetterHeight; ++dot) {
      if ((shape >> (3 * kLetterHeight - 1 - dot) & 1) != 0) visit(left + dot % 3, dot / 3);
    }
    left += kLetterWidth;
  }
}

}  // namespace trainmark::maskrcnn
