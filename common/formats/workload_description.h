// The JSON that a workload's program prints for its `describe` command. The `trainmark` tool knows
// nothing else about a workload.

#ifndef TRAINMARK_COMMON_FORMATS_WORKLOAD_DESCRIPTION_H_
#define TRAINMARK_COMMON_FORMATS_WORKLOAD_DESCRIPTION_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/benchmark.h"

namespace trainmark {

// The preset and batch size that `trainmark accept` runs on GPUs. They should keep a data-centre
// GPU busy, and fit in 40 GB.
struct AcceptanceLoad {
  std::string preset = {};  // If empty, accept runs `tiny`, as it does on CPUs.
  int64_t samples_per_rank = 0;
  bool is_default = false;  // Whether accept runs this workload when none is named.
};

// A configuration key, as its .proto file declares it.
struct KeyDescription {
  std::string name;
  bool is_shared;    // Whether every workload has it.
  std::string type;  // Protobuf's name, such as "int64".
  bool is_list;
  std::string default_value;  // Empty if it has none.
  std::string doc;
  std::map<std::string, double> bounds = {};  // "at_least" and "at_most", if it has them.
  std::vector<std::string> choices = {};
};

struct WorkloadDescription {
  static absl::StatusOr<WorkloadDescription> Parse(std::string_view json);
  std::string ToJsonText() const;

  std::string name;
  std::vector<std::string> presets;
  std::vector<std::string> metrics;
  // Maps each flag of `train` to the placeholder for its value, which is empty if the flag takes no
  // value.
  std::map<std::string, std::string> train_flags;
  std::vector<Benchmark> benchmarks;
  AcceptanceLoad acceptance;
  // These are for the manual. Parse leaves them out.
  std::vector<KeyDescription> keys = {};
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_WORKLOAD_DESCRIPTION_H_
