#include "common/distributed/launch/host_list.h"
#include "common/testing/fuzzing.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const absl::StatusOr<std::string> host = FirstHost(input);
  if (Accepted(host.status())) ABSL_CHECK_EQ(FirstHost(*host).value(), *host);
}

}  // namespace trainmark
