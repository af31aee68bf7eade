#include "common/formats/tar.h"
#include "common/testing/fuzzing.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const absl::StatusOr<std::vector<TarMember>> members = ParseTar(input);
  if (!Accepted(members.status())) return;
  for (const TarMember& member : *members) {
    CheckLiesWithin(member.contents, input);
    ABSL_CHECK(!member.name.starts_with('/') && !member.name.starts_with("../"));
  }
}

}  // namespace trainmark
