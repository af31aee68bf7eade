// The measurements of the workloads' `probe` command, as stored in measurements.json. A verdict
// needs no other data about the system.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_MEASUREMENTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_MEASUREMENTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/health/card_health.h"
#include "common/logging/stragglers.h"

namespace trainmark::cli::accept {

inline constexpr int kFormatVersion = 1;
inline constexpr char kMeasurementsFile[] = "measurements.json";

// One rank's GPU, as NVML saw it over the whole trial.
struct CardRecord {
  std::string uuid;
  std::string serial;
  std::string vbios;
  std::string driver;
  CardHealth health;
};

// What one rank measured beside its step times in one period of a burn-in.
struct PeriodReadings {
  double contention;
  std::optional<double> temperature;
  std::optional<double> watts;
  std::optional<double> sm_clock;
  std::optional<double> throttled;  // The share of the period.
};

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
  // What the device can do apart from any model, by the names in kRateKinds.
  std::map<std::string, double> rates = {};
  // The processor time lost to work outside the job, as a fraction of the time that the rank ran.
  std::optional<double> contention = {};
  std::optional<CardRecord> card = {};
  // These two have an entry for each period of a burn-in.
  Rounds burn_in = {};
  std::vector<PeriodReadings> readings = {};
};

// The test of the link between two ranks.
struct Link {
  int first;
  int second;
  double bytes_per_second;  // In each direction, with both in use.
  int64_t wrong;            // Elements that arrived changed.
};

// One collective over all ranks, at one size.
struct SweepPoint {
  int64_t bytes;
  double seconds;
  double bus_bandwidth;
  int64_t wrong;
};

// A rank whose checksum changed during a burn-in.
struct WrongChecks {
  int rank;
  int count;
  double first_seconds;
};

struct CheckpointTiming {
  std::string error;  // If this is not empty, the other fields are 0.
  double bytes;
  int ranks;  // That took part.
  double save_seconds;
  double restore_seconds;
};

struct BurnIn {
  double planned_seconds;
  double seconds;
  int checks;
  Json goodput;                          // As in a run's summary.
  std::vector<double> period_ends = {};  // In seconds since the burn-in began.
  std::vector<WrongChecks> wrong_checks = {};
  std::vector<CheckpointTiming> checkpoints = {};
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
  std::string started = {};  // In ISO 8601.
  // The versions of the compiler, the libraries, the operating system and the drivers.
  std::map<std::string, std::set<std::string>> software = {};
  std::map<std::string, std::vector<SweepPoint>> sweep = {};  // By collective.
  std::vector<Link> links = {};
  std::optional<BurnIn> burn_in = {};
  bool is_unfinished = false;  // Whether the run had more to measure when this was recorded.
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
