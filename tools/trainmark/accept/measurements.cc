#include "tools/trainmark/accept/measurements.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json_parser.h"
#include "tools/trainmark/accept/optional_fields.h"

namespace trainmark::cli::accept {
namespace {

RankRecord ParseRank(int rank, const Json& json) {
  RankRecord record = {rank, json.at("host"), json.at("device"), json.at("device_name")};
  record.device_name = record.kind;
  record.is_gpu = record.device != "cpu";
  if (record.is_gpu) return record;
  const int threads = json.at("threads");
  absl::StrAppend(&record.device, " ", json.at("cores").get<std::string>());
  absl::StrAppend(&record.kind, ", ", threads, threads == 1 ? " thread" : " threads");
  return record;
}

absl::Status ParseRounds(const Json& json, const char* name, Rounds RankRecord::* phase,
                         Trial& trial) {
  if (!json.contains(name)) return absl::OkStatus();
  for (RankRecord& rank : trial.ranks) {
    for (const Json& round : json[name][rank.rank]) {
      const std::array<double, 3> seconds = round;
      if (std::ranges::min(seconds) < 0 || seconds[1] == 0) {
        return BadInput("'%s' has a time of rank %d that cannot be", name, rank.rank);
      }
      (rank.*phase).push_back({seconds[0], seconds[1], seconds[2]});
    }
    if ((rank.*phase).empty() || (rank.*phase).size() != trial.ranks[0].alone.size()) {
      return BadInput("'%s' lacks rounds: all ranks must have equally many, alone and together",
                      name);
    }
  }
  return absl::OkStatus();
}

Failure ParseFailure(const Json& json) {
  Failure failure = {{}, json.at("stuck"), json.at("message")};
  for (const Json& rank : json.at("ranks")) failure.hosts.emplace(rank.at("rank"), rank.at("host"));
  return failure;
}

absl::StatusOr<Trial> ParseTrial(const Json& json) {
  Trial trial = {json.at("workload"), json.value("work", Json::object()),
                 json.value("sharded", false)};
  if (!trial.work.is_object()) return BadInput("'work' of %s must be an object", trial.workload);
  // Sort the fast paths, because their order has no meaning and differs between releases.
  if (Json& work = trial.work; work.contains("fast_paths"))
    work["fast_paths"] = work["fast_paths"].get<std::set<std::string>>();
  if (const Json qualification = json.value("qualification", Json()); !qualification.is_null()) {
    for (const Json& one : qualification.at("rejected")) {
      trial.rejections.push_back(
          {one.at("path"), one.at("cause"), one.at("evidence"), one.at("ranks")});
    }
  }
  if (json.contains("failure")) trial.failure = ParseFailure(json["failure"]);
  if (json.contains("environment") || !trial.failure) {
    for (const Json& rank : json.at("environment").at("ranks")) {
      trial.ranks.push_back(ParseRank(trial.ranks.size(), rank));
    }
  }
  for (const char* name : {"checksums", "alone", "together"}) {
    const bool whole = json.contains(name) && !trial.ranks.empty() && json[name].is_array() &&
                       json[name].size() == trial.ranks.size();
    if (!whole && (json.contains(name) || !trial.failure)) {
      return BadInput("'%s' of %s must have an entry for each rank", name, trial.workload);
    }
  }
  for (RankRecord& rank : trial.ranks) {
    if (!json.contains("checksums")) break;
    const std::array<std::string, 2> twice = json["checksums"][rank.rank];
    rank.checksums.assign(twice.begin(), twice.end());
  }
  TM_RETURN_IF_ERROR(ParseRounds(json, "alone", &RankRecord::alone, trial));
  TM_RETURN_IF_ERROR(ParseRounds(json, "together", &RankRecord::together, trial));
  trial.bandwidth = json.value("bandwidth", trial.bandwidth);
  TM_RETURN_IF_ERROR(ParseOptionalFields(json, trial));
  return trial;
}

}  // namespace

std::optional<StepSplit> Trial::MedianStep(Rounds RankRecord::* phase) const {
  if (ranks.empty() || (ranks[0].*phase).empty()) return std::nullopt;
  std::vector<StepSplit> medians(ranks.size());
  for (const RankRecord& rank : ranks) medians[rank.rank] = MedianSplit(rank.*phase);
  return MedianSplit(medians);
}

std::optional<double> Trial::ScalingEfficiency() const {
  const std::optional<StepSplit> alone = MedianStep(&RankRecord::alone);
  const std::optional<StepSplit> together = MedianStep(&RankRecord::together);
  if (ranks.size() < 2 || !alone || !together) return std::nullopt;
  return alone->whole() / together->whole();
}

absl::StatusOr<Measurements> ParseMeasurements(Json json) try {
  if (!json.contains("trials")) return BadInput("it is not the %s of accept", kMeasurementsFile);
  if (json.at("format_version") != kFormatVersion) {
    return BadInput("it has format_version %s, and this Trainmark reads %d",
                    ToText(json["format_version"]), kFormatVersion);
  }
  std::vector<Trial> trials;
  for (const Json& trial : json["trials"]) {
    TM_ASSIGN_OR_RETURN(trials.emplace_back(), ParseTrial(trial));
  }
  if (trials.empty()) return BadInput("it holds no trial");
  return Measurements{std::move(json), std::move(trials)};
} catch (const Json::exception& error) {
  return BadInput("it is damaged: %s", error.what());
}

absl::StatusOr<Measurements> ReadMeasurements(const Path& path) {
  const Path file = IsFolder(path) ? path / kMeasurementsFile : path;
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  absl::StatusOr<Json> json = ParseJson(text);
  TM_RETURN_IF_ERROR(At(file.string(), json.status()));
  absl::StatusOr<Measurements> measurements = ParseMeasurements(*std::move(json));
  TM_RETURN_IF_ERROR(At(file.string(), measurements.status()));
  return measurements;
}

absl::Status WriteMeasurements(const Path& file, const Json& json) {
  return WriteFileAtomically(file, ToText(json) + "\n");
}

}  // namespace trainmark::cli::accept
