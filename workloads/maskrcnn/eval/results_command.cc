#include "workloads/maskrcnn/eval/results_command.h"

#include <cmath>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/version.h"
#include "common/formats/json.h"
#include "common/train/run/run_folder.h"
#include "workloads/maskrcnn/data/coco/annotations.h"
#include "workloads/maskrcnn/data/coco/results.h"
#include "workloads/maskrcnn/eval/coco_evaluation.h"
#include "workloads/maskrcnn/eval/evaluator.h"

namespace trainmark::maskrcnn {
namespace {

struct Evaluated {
  Metrics metrics;
  int64_t samples;
};

// Computes the metrics of boxes, masks or both, depending on what the results file has.
absl::StatusOr<Evaluated> EvaluateFile(const Path& results, const Path& annotations,
                                       Journal& journal) {
  TM_ASSIGN_OR_RETURN(const coco::Annotations truth, coco::ReadAnnotations(annotations));
  TM_ASSIGN_OR_RETURN(std::string text, ReadTextFile(results));
  const absl::StatusOr<coco::Results> found = coco::ParseResults(std::move(text), truth);
  TM_RETURN_IF_ERROR(At(results.string(), found.status()));
  if (found->unknown_category_count > std::ssize(found->detections)) {
    return BadInput(
        "most detections in %s have a category_id that %s lacks; number them as it does",
        results.string(), annotations.string());
  }
  if (found->unknown_category_count > 0) {
    journal.Say(absl::StrFormat("warning: %d detections have a category_id that %s lacks",
                                found->unknown_category_count, annotations.string()));
  }
  Evaluated evaluated = {.samples = std::ssize(truth.images)};
  if (found->have_boxes)
    evaluated.metrics.merge(coco::Evaluate(truth, *found, coco::IouType::kBox));
  if (found->have_masks)
    evaluated.metrics.merge(coco::Evaluate(truth, *found, coco::IouType::kMask));
  return evaluated;
}

absl::Status RunResultsCommand(const Config& config, const Flags& flags, Journal& journal) {
  const RunRecord record = config.Get<RunConfig>().run();
  const int64_t start_ms = NowMilliseconds();
  TM_ASSIGN_OR_RETURN(const Evaluated evaluated,
                      EvaluateFile(flags.PathOf("results"), flags.PathOf("annotations"), journal));
  const double seconds = (NowMilliseconds() - start_ms) / 1000.0;
  for (const std::string& name : MetricNames()) {
    if (!evaluated.metrics.contains(name)) continue;
    const double value = evaluated.metrics.at(name);
    journal.Say(absl::StrFormat("%-16s%s", name,
                                std::isnan(value) ? "no data" : absl::StrFormat("%.4f", value)));
  }
  TM_ASSIGN_OR_RETURN(const RunFolder folder,
                      RunFolder::Claim(flags.PathOf("out"), record.workload() + "-results", false));
  const Json summary = {{"format_version", kRunFolderFormatVersion},
                        {"version", ReleaseVersion()},
                        {"commit", SourceCommit()},
                        {"workload", record.workload()},
                        {"command", record.command()},
                        {"results", flags.PathOf("results").string()},
                        {"annotations", flags.PathOf("annotations").string()},
                        {"status", "success"},
                        {"seconds", seconds},
                        {"metrics", ToJson(evaluated.metrics)},
                        {"eval_samples", evaluated.samples},
                        {"scored", false},
                        {"unscored_because", {"it is an evaluation, not a training run"}},
                        {"peak_resident_bytes", ProcessResourceUsage().peak_resident_bytes}};
  TM_RETURN_IF_ERROR(WriteFileAtomically(folder.path() / kSummaryFile, ToText(summary, 2) + "\n"));
  journal.Say(absl::StrCat("results are in ", folder.path().string()));
  return absl::OkStatus();
}

}  // namespace

ExtraCommand ResultsCommand() {
  return {.name = "eval",
          .flags = {{"results", "FILE",
                     "evaluate these detections, with no model, against --annotations"},
                    {"annotations", "FILE", "the ground truth for --results"},
                    {"out"}},
          .required = "results annotations",
          .run = RunResultsCommand,
          .example = "--results=masks.json --annotations=instances_val2017.json"};
}

}  // namespace trainmark::maskrcnn
