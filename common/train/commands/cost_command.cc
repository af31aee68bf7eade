#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/base/version.h"
#include "common/formats/json.h"
#include "common/train/commands/commands.h"
#include "common/train/commands/step_cost.h"
#include "common/train/run/run_folder.h"

namespace trainmark {
namespace {

// The sustained rates that the time estimates assume for an H100.
constexpr double kBytesPerSecond = 2.7e12;
constexpr double kFlopsPerSecond = 600e12;
constexpr double kSecondsPerLaunch = 2e-6;

double EstimatedSeconds(std::string_view name, const Cost& cost) {
  // The peak of FP8's product is twice that of bf16's.
  const double flops_per_second = (name == "_scaled_mm" ? 2 : 1) * kFlopsPerSecond;
  return std::max(cost.bytes / kBytesPerSecond, cost.flops / flops_per_second) +
         cost.launches * kSecondsPerLaunch;
}

Json Counts(const Cost& cost) {
  return {{"flops", std::llround(cost.flops)},
          {"bytes", std::llround(cost.bytes)},
          {"launches", std::llround(cost.launches)},
          {"host_waits", std::llround(cost.host_waits)}};
}

// Returns the summary's `cost` field. The operators that move the most bytes come first.
Json DescribeCost(const StepCost& cost) {
  std::vector<std::pair<std::string, Cost>> rows(cost.table.operators.begin(),
                                                 cost.table.operators.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.bytes; });
  Json operators = Json::array();
  double seconds = 0;
  for (const auto& [name, one] : rows) {
    Json& row = operators.emplace_back(Json{{"name", name}});
    row.update(Counts(one));
    row["estimated_seconds"] = EstimatedSeconds(name, one);
    seconds += EstimatedSeconds(name, one);
  }
  Json collectives = Json::array();
  for (const auto& [name, one] : cost.table.collectives) {
    collectives.push_back({{"name", name},
                           {"calls", std::llround(one.launches)},
                           {"bytes", std::llround(one.bytes)}});
  }
  Json json = Counts(cost.table.Total());
  json.update({{"estimated_seconds", seconds},
               {"extrapolated", cost.extrapolated},
               {"operators", operators},
               {"collectives", collectives}});
  return json;
}

void ShowCost(const Json& cost, int64_t samples, Journal& journal) {
  constexpr size_t kRowsShown = 15;
  const auto show = [&](std::string_view name, const Json& row) {
    journal.Say(absl::StrFormat("%-44.44s%11.2f%11.1f%10d%7d%14.3f", name,
                                row.value("flops", 0.0) / 1e9, row.value("bytes", 0.0) / 1e6,
                                row.value("launches", 0), row.value("host_waits", 0),
                                1e3 * row.value("estimated_seconds", 0.0)));
  };
  journal.Say(absl::StrFormat("%-44s%11s%11s%10s%7s%14s", "operator", "GFLOP", "MB", "launches",
                              "waits", "estimated ms"));
  const Json& operators = cost["operators"];
  for (size_t i = 0; i < operators.size(); ++i) {
    if (i < kRowsShown || operators[i]["host_waits"] > 0)
      show(operators[i].value("name", ""), operators[i]);
  }
  show(absl::StrFormat("all %d operators", operators.size()), cost);
  for (const Json& row : cost["collectives"]) {
    journal.Say(absl::StrFormat("%s: %.1f MB from each rank, in %d calls", row.value("name", ""),
                                row.value("bytes", 0.0) / 1e6, row.value("calls", 0)));
  }
  const double speed = samples / cost.value("estimated_seconds", 0.0);
  journal.Say(absl::StrFormat(
      "estimate, not measured: %.*f samples/s on each H100, without collectives and input",
      speed < 10 ? 2 : 0, speed));
}

}  // namespace

// The full-size model may not fit on this machine, so this command creates no Job for the request.
absl::StatusOr<ExitCode> CostCommand(const Request& request, Journal& journal) {
  if (!request.arguments.out.empty()) TM_RETURN_IF_ERROR(CheckHoldsNoRun(request.arguments.out));
  const auto run = request.config.Get<RunConfig>();
  const std::string& name = request.definition.name;
  const int ranks = request.arguments.nproc;
  const int64_t samples = run.global_batch_size() / ranks;
  journal.Say(absl::StrFormat(
      "%s  preset %s  the cost of one step on a GPU, for %d samples on rank 0 of %d", name,
      run.run().preset(), samples, ranks));
  TM_ASSIGN_OR_RETURN(const StepCost measured,
                      MeasureStepCost(request.definition, request.config, ranks));
  journal.Say(absl::StrCat(
      "precision ", measured.precision, "  fast paths ",
      measured.fast_paths.empty() ? "none" : absl::StrJoin(measured.fast_paths, ", ")));
  const Json cost = DescribeCost(measured);
  ShowCost(cost, samples, journal);

  TM_ASSIGN_OR_RETURN(const RunFolder folder,
                      RunFolder::Claim(request.arguments.out, name + "-cost", /*resume=*/false));
  const Json summary = {{"format_version", kRunFolderFormatVersion},
                        {"version", ReleaseVersion()},
                        {"commit", SourceCommit()},
                        {"workload", name},
                        {"command", request.arguments.command},
                        {"preset", run.run().preset()},
                        {"world_size", ranks},
                        {"precision", measured.precision},
                        {"fast_paths", measured.fast_paths},
                        {"status", "success"},
                        {"samples_per_rank", samples},
                        {"cost", cost},
                        {"scored", false},
                        {"unscored_because", {"it is a count of costs, not a training run"}},
                        {"peak_resident_bytes", ProcessResourceUsage().peak_resident_bytes}};
  TM_RETURN_IF_ERROR(WriteFileAtomically(folder.path() / kConfigFile, request.config.ToText()));
  TM_RETURN_IF_ERROR(WriteFileAtomically(folder.path() / kSummaryFile, ToText(summary, 2) + "\n"));
  journal.Say(absl::StrCat("results are in ", folder.path().string()));
  return ExitCode::kDone;
}

}  // namespace trainmark
