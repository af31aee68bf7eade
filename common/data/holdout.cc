#include "common/data/holdout.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/strings/numbers.h"
#include "common/base/sha256.h"

namespace trainmark {
namespace {

// Maps a name to [0, 1).
double PositionOf(std::string_view name) {
  // Roboflow names the augmented copies of a photograph "<name>.rf.<hash>.jpg".
  name = name.substr(0, name.rfind(".rf."));
  uint32_t number = 0;
  ABSL_CHECK(absl::SimpleHexAtoi(Sha256().Add(name).Finish().substr(0, 8), &number));
  return number / 0x1p32;
}

}  // namespace

std::vector<bool> ChooseHeldOut(std::span<const std::string> names, std::span<const int64_t> groups,
                                double share) {
  std::vector<bool> held_out(names.size(), true);
  if (share >= 1) return held_out;
  std::map<int64_t, std::vector<std::pair<double, size_t>>> by_group;
  for (size_t i = 0; i < names.size(); ++i) {
    const double position = PositionOf(names[i]);
    held_out[i] = position < share;
    by_group[groups.empty() ? 0 : groups[i]].emplace_back(position, i);
  }
  for (const auto& [group, samples] : by_group) {
    const auto [lowest, highest] = std::ranges::minmax(samples);
    for (const auto& [position, i] : samples) {
      if (position == lowest.first) held_out[i] = true;
      if (position == highest.first) held_out[i] = false;
    }
  }
  return held_out;
}

}  // namespace trainmark
