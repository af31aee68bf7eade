// Collects the lines of JSON that a workload's `probe` prints into a trial, while it runs.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBE_OUTPUT_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBE_OUTPUT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "common/formats/json.h"

namespace trainmark::cli::accept {

class ProbeOutput {
 public:
  explicit ProbeOutput(const std::string& workload) : trial_({{"workload", workload}}) {}

  // Takes all that the probe has printed so far, and reads the lines that are new and complete.
  // Returns whether they held a measurement.
  bool Read(std::string_view output);

  const Json& trial() const { return trial_; }
  // What the probe is doing, such as "testing links in pairs".
  const std::string& phase() const { return phase_; }

 private:
  Json trial_;
  std::string phase_ = "starting the ranks";
  size_t bytes_read_ = 0;
};

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PROBE_OUTPUT_H_
