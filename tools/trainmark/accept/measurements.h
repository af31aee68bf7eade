// What the workloads' `probe` command has measured, and all that a verdict depends on.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_MEASUREMENTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_MEASUREMENTS_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/logging/stragglers.h"

namespace trainmark::cli::accept {

inline constexpr int kFormatVersion = 1;
inline constexpr char kMeasurementsFile[] = "measurements.json";

// What the ranks did not get to is empty.
struct RankRecord {
  int rank = 0;
  std::string host;
  std::string device;  // "cuda:3", or "cpu 4-7" with its cores.
  std::string kind;    // Devices of one kind should agree, in speed and bit for bit.
  bool is_gpu = false;
  std::string device_name = {};
  std::vector<std::string> checksums = {};
  Rounds alone = {};
  Rounds together = {};
};

struct Failure {
  std::map<int, std::string> hosts;  // Of the ranks at fault, which may not be known.
  bool stuck;
  std::string message;
};

// A fast path that did not qualify on some ranks.
struct Rejection {
  std::string path;
  std::string cause;
  std::string evidence;  // From the first of them.
  std::set<int> ranks;
};

// One workload on all ranks.
struct Trial {
  // The median over the ranks of each one's median round, if they got that far.
  std::optional<StepSplit> Typical(Rounds RankRecord::* phase) const;
  // A step's time alone over its time together, for two ranks or more.
  std::optional<double> ScalingEfficiency() const;

  std::string workload;
  Json work;  // The settings that decide how long a step takes.
  bool sharded = false;
  std::vector<RankRecord> ranks = {};
  std::map<std::string, double> bandwidth = {};  // Bytes a second, by collective.
  std::optional<Failure> failure = {};
  std::vector<Rejection> rejections = {};
};

struct Measurements {
  Json json;
  std::vector<Trial> trials;
};

absl::StatusOr<Measurements> ParseMeasurements(Json json);
// `path` is the file, or the folder that holds it.
absl::StatusOr<Measurements> ReadMeasurements(const Path& path);
absl::Status WriteMeasurements(const Path& file, const Json& json);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_MEASUREMENTS_H_
