#include "tools/trainmark/accept/optional_fields.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::cli::accept {
namespace {

// Returns an array or object of `json`, or an empty one if it has no such field. It copies nothing.
const Json& FieldOrEmpty(const Json& json, const char* name) {
  static const Json* const empty = new Json(Json::object());
  return json.contains(name) ? json[name] : *empty;
}

bool IsRankOf(const Trial& trial, int rank) { return rank >= 0 && rank < std::ssize(trial.ranks); }

std::optional<double> NumberOrNull(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<double>());
}

absl::Status ParseDevices(const Json& json, Trial& trial) {
  for (const char* name : {"rates", "contention", "cards"}) {
    if (json.contains(name) && json[name].size() != trial.ranks.size())
      return BadInput("'%s' of %s must have an entry for each rank", name, trial.workload);
  }
  for (RankRecord& rank : trial.ranks) {
    if (json.contains("rates")) json["rates"].at(rank.rank).get_to(rank.rates);
    if (json.contains("contention")) rank.contention = json["contention"].at(rank.rank);
    if (!json.contains("cards") || json["cards"].at(rank.rank).is_null()) continue;
    const Json& card = json["cards"][rank.rank];
    rank.card = {card.at("uuid"), card.at("serial"), card.at("vbios"), card.at("driver"),
                 CardHealth::FromJson(card.at("health"))};
    trial.software["driver"].insert(rank.card->driver);
    trial.software["vbios"].insert(rank.card->vbios);
  }
  return absl::OkStatus();
}

void ParseSoftware(const Json& environment, Trial& trial) {
  trial.started = environment.value("started", "");
  for (const auto& [name, version] : FieldOrEmpty(environment, "software").items())
    trial.software[name].insert(version.get<std::string>());
  for (const Json& rank : FieldOrEmpty(environment, "ranks")) {
    if (rank.contains("kernel")) trial.software["kernel"].insert(rank["kernel"].get<std::string>());
  }
  if (const Json& hardware = FieldOrEmpty(environment, "hardware"); !hardware.empty())
    trial.software["system"].insert(hardware.value("operating_system", ""));
}

absl::Status ParseNetwork(const Json& json, Trial& trial) {
  for (const auto& [collective, points] : FieldOrEmpty(json, "sweep").items()) {
    for (const Json& point : points)
      trial.sweep[collective].push_back({point.at(0), point.at(1), point.at(2), point.at(3)});
  }
  for (const Json& row : FieldOrEmpty(json, "links")) {
    const Link link = {row.at(0), row.at(1), row.at(2), row.at(3)};
    if (!IsRankOf(trial, link.first) || !IsRankOf(trial, link.second) ||
        link.first >= link.second || link.bytes_per_second <= 0) {
      return BadInput("'links' has an entry that cannot be: %s", ToText(row));
    }
    trial.links.push_back(link);
  }
  return absl::OkStatus();
}

absl::Status ParsePeriod(const Json& period, Trial& trial, BurnIn& burn_in) {
  const double end = period.at("seconds");
  if (period.at("ranks").size() != trial.ranks.size())
    return BadInput("each of 'periods' must have an entry for each rank");
  if (end < (burn_in.period_ends.empty() ? 0 : burn_in.period_ends.back()))
    return BadInput("'periods' must be in the order of their times");
  burn_in.period_ends.push_back(end);
  for (RankRecord& rank : trial.ranks) {
    const Json& row = period["ranks"].at(rank.rank);
    const StepSplit step = {row.at(0), row.at(1), row.at(2)};
    if (std::min(step.input, step.collectives) < 0 || step.compute <= 0)
      return BadInput("'periods' has a time of rank %d that cannot be", rank.rank);
    rank.burn_in.push_back(step);
    rank.readings.push_back({row.at(3), NumberOrNull(row.at(4)), NumberOrNull(row.at(5)),
                             NumberOrNull(row.at(6)), NumberOrNull(row.at(7))});
  }
  return absl::OkStatus();
}

absl::Status ParseBurnIn(const Json& json, Trial& trial) {
  if (!json.contains("burn_in")) return absl::OkStatus();
  if (trial.ranks.empty() || trial.ranks[0].checksums.empty())
    return BadInput("'burn_in' needs the measurements that come before it");
  const Json& totals = json["burn_in"];
  const Json& goodput = totals.at("goodput");
  BurnIn& burn_in = trial.burn_in.emplace(
      totals.at("planned_seconds"), totals.at("seconds"), totals.at("checks"),
      Json{{"share", goodput.at("share").get<double>()},
           {"seconds", goodput.at("seconds").get<std::map<std::string, double>>()}});
  for (const Json& one : totals.at("wrong_checks")) {
    if (!IsRankOf(trial, one.at("rank"))) return BadInput("'wrong_checks' names an unknown rank");
    burn_in.wrong_checks.push_back({one.at("rank"), one.at("count"), one.at("seconds")});
  }
  for (const Json& one : totals.at("checkpoints")) {
    burn_in.checkpoints.push_back({one.value("error", ""), one.value("bytes", 0.0),
                                   one.value("ranks", 0), one.value("save_seconds", 0.0),
                                   one.value("restore_seconds", 0.0)});
  }
  for (const Json& period : FieldOrEmpty(json, "periods"))
    TM_RETURN_IF_ERROR(ParsePeriod(period, trial, burn_in));
  return absl::OkStatus();
}

}  // namespace

absl::Status ParseOptionalFields(const Json& json, Trial& trial) {
  trial.is_unfinished = json.value("unfinished", false);
  ParseSoftware(FieldOrEmpty(json, "environment"), trial);
  TM_RETURN_IF_ERROR(ParseDevices(json, trial));
  TM_RETURN_IF_ERROR(ParseNetwork(json, trial));
  return ParseBurnIn(json, trial);
}

}  // namespace trainmark::cli::accept
