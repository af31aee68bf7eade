#include "common/distributed/launch/host_list.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/base/status.h"

namespace trainmark {

absl::StatusOr<std::string> FirstHost(std::string_view list) {
  absl::Status malformed = BadInput("'%s' is no list of hosts like gpu[03-05,09]", list);
  std::string host;
  while (!list.empty() && list[0] != ',') {
    const char next = list[0];
    list.remove_prefix(1);
    if (absl::ascii_isalnum(next) || next == '-' || next == '.' || next == '_') {
      host += next;
      continue;
    }
    const size_t digits = list.find_first_not_of("0123456789");
    const size_t end = list.find_first_not_of("0123456789,-");
    if (next != '[' || digits == 0 || end == list.npos || list[end] != ']') return malformed;
    absl::StrAppend(&host, list.substr(0, digits));
    list.remove_prefix(end + 1);
  }
  if (host.empty()) return malformed;
  return host;
}

}  // namespace trainmark
