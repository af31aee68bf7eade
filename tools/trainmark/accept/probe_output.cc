#include "tools/trainmark/accept/probe_output.h"

#include <utility>

#include "common/formats/json_parser.h"

namespace trainmark::cli::accept {

bool ProbeOutput::Read(std::string_view output) {
  bool has_news = false;
  for (size_t end = 0; (end = output.find('\n', bytes_read_)) != std::string_view::npos;) {
    const size_t start = std::exchange(bytes_read_, end + 1);
    Json fields = ParseJson(output.substr(start, end - start)).value_or(nullptr);
    // Libraries such as NCCL may print lines of their own.
    if (!fields.is_object()) continue;
    for (const auto& field : fields.items()) {
      if (field.key() == "phase") {
        phase_ = field.value();
        continue;
      }
      has_news = true;
      if (field.key() == "period") {
        trial_["periods"].push_back(std::move(field.value()));
      } else {
        trial_[field.key()] = std::move(field.value());
      }
    }
  }
  return has_news;
}

}  // namespace trainmark::cli::accept
