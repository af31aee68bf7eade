// The measurements of the workloads' `probe` command, as stored in measurements.json. A verdict
// needs no other data about the system.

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

// One rank's measurements. The fields of phases that the ranks did not reach are empty.
struct RankRecord {
  int rank = 0;
  std::string host;
  std::string device;  // "cuda:3", or "cpu 4-7" with its cores.
  // Devices of one kind should have the same speed and bit-identical results.
  std::string kind;
  bool is_gpu = false;
  std::string device_name = {};
  std::vector<std::string> checksums = {};  // Of two runs of the same deterministic steps.
  Rounds alone = {};                        // Steps in which the ranks do not communicate.
  Rounds together = {};                     // Steps of distributed training.
};

// A crash or a hang of the workload.
struct Failure {
  // The host of each rank at fault. Empty if no rank is known to be at fault.
  std::map<int, std::string> hosts;
  bool stuck;  // True for a hang, false for a crash.
  std::string message;
};

// A fast path that did not qualify on some ranks.
struct Rejection {
  std::string path;
  std::string cause;
  std::string evidence;  // From the first of `ranks`.
  std::set<int> ranks;
};

// The measurements of one workload on all ranks.
struct Trial {
  // The median over the ranks of each rank's median round in `phase`, or nullopt if the ranks did
  // not reach that phase.
  std::optional<StepSplit> MedianStep(Rounds RankRecord::* phase) const;
  // The step time in the `alone` rounds divided by that in the `together` rounds, or nullopt with
  // fewer than two ranks or without both phases.
  std::optional<double> ScalingEfficiency() const;

  std::string workload;
  Json work;  // The settings that decide how long a step takes.
  bool sharded = false;
  std::vector<RankRecord> ranks = {};
  std::map<std::string, double> bandwidth = {};  // Bytes per second, by collective.
  std::optional<Failure> failure = {};
  std::vector<Rejection> rejections = {};
};

struct Measurements {
  Json json;
  std::vector<Trial> trials;
};

absl::StatusOr<Measurements> ParseMeasurements(Json json);
// `path` is a measurements file, or a folder that holds measurements.json.
absl::StatusOr<Measurements> ReadMeasurements(const Path& path);
absl::Status WriteMeasurements(const Path& file, const Json& json);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_MEASUREMENTS_H_
