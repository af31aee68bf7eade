#include "common/train/hooks/mllog_hook.h"

#include <string>
#include <utility>

#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/formats/run_files.h"
#include "common/train/definition.h"
#include "common/train/run/eligibility.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"

namespace trainmark {
namespace {

constexpr auto kPoint = MllogEvent::Type::kPointInTime;
constexpr auto kStart = MllogEvent::Type::kIntervalStart;
constexpr auto kEnd = MllogEvent::Type::kIntervalEnd;

// Converts steps to epochs. A whole number is returned as an integer, as MLPerf's scripts expect.
Json Epochs(int64_t steps, const Progress& progress) {
  if (steps % progress.steps_per_epoch == 0) return steps / progress.steps_per_epoch;
  return static_cast<double>(steps) / progress.steps_per_epoch;
}

// Returns what ruleset 6.1.0 and later make every log disclose. All parallelism here is over data.
std::vector<MllogEvent> Disclosures(const Runtime& runtime, const Workload& workload) {
  const bool in_fp8 = runtime.precision == Precision::fp8;
  const std::string precision(in_fp8 || runtime.precision == Precision::bf16
                                  ? "bfloat16"
                                  : Precision::Value_Name(runtime.precision));
  // Gradients are always summed in fp32, but sharded weights are gathered in autocast's type.
  const ShardedWeights* weights = workload.sharded_weights();
  const bool sends_rounded =
      weights != nullptr && weights->is_sharded() && runtime.precision != Precision::tf32;
  return {{kPoint, "tensor_parallelism", 1},
          {kPoint, "pipeline_parallelism", 1},
          {kPoint, "context_parallelism", 1},
          {kPoint, "expert_parallelism", 1},
          {kPoint, "micro_batch_size", runtime.samples_per_pass()},
          {kPoint, "config_filename", kConfigFile},
          {kPoint, "lowest_numerical_precision_in_linear", in_fp8 ? "fp8" : precision},
          {kPoint, "lowest_numerical_precision_in_attn", precision},
          {kPoint, "lowest_numerical_precision_in_comm", sends_rounded ? precision : "fp32"}};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Hook>> MllogHook::Create(const Request& request,
                                                        const Runtime& runtime,
                                                        const Workload& workload,
                                                        const Path& run_folder,
                                                        const Schedule& schedule, int64_t time_ms) {
  TM_ASSIGN_OR_RETURN(File file, File::Create(run_folder / kMllogFile));
  const Benchmark benchmark = BenchmarkOf(request.definition, request.config).value_or(Benchmark{});
  auto hook = std::make_unique<MllogHook>(std::move(file), workload, benchmark,
                                          request.definition.metrics.at(0));
  // Only the script that launches the job can drop the page cache of all hosts, so we log its
  // claim.
  const bool cleared = request.arguments.cache_cleared;
  TM_RETURN_IF_ERROR(
      hook->Write({{kPoint, "cache_clear", cleared}, {kStart, "init_start"}}, request.start_ms));

  const RunConfig& config = runtime.config;
  const SubmissionConfig& submission = config.submission();
  TM_RETURN_IF_ERROR(hook->Write(
      {{kPoint, "submission_benchmark",
        benchmark.name.empty() ? config.run().workload() : benchmark.name},
       {kPoint, "submission_org", submission.org()},
       {kPoint, "submission_division", SubmissionConfig::Division_Name(submission.division())},
       {kPoint, "submission_status", SubmissionConfig::Availability_Name(submission.status())},
       {kPoint, "submission_platform", submission.platform()},
       {kPoint, "seed", config.run().seed()},
       {kPoint, "global_batch_size", config.global_batch_size()},
       {kPoint, "gradient_accumulation_steps", config.accumulation_steps()}},
      time_ms));
  TM_RETURN_IF_ERROR(
      hook->Write(Hyperparameters(request, schedule, runtime.samples_per_pass()), time_ms));
  if (submission.ruleset() >= "6.1.0") {
    TM_RETURN_IF_ERROR(hook->Write(Disclosures(runtime, workload), time_ms));
  }
  return hook;
}

absl::Status MllogHook::On(Event event, const Progress& progress) {
  return Write(Translate(event, progress), progress.now_ms);
}

std::vector<MllogEvent> MllogHook::Translate(Event event, const Progress& progress) {
  std::vector<MllogEvent> events;
  const auto add = [&](MllogEvent line) { events.push_back(std::move(line)); };
  const auto after = [&](int64_t steps) {
    if (benchmark_.counts_samples)
      return Json{{"samples_count", steps * progress.global_batch_size}};
    return Json{{"epoch_num",
                 Epochs(steps + benchmark_.epoch_offset * progress.steps_per_epoch, progress)}};
  };
  const int64_t epoch_ahead = progress.step / progress.steps_per_epoch + benchmark_.first_epoch_num;
  const auto open_block = [&] {
    if (block_) return;
    block_ = epoch_ahead;
    const Json length = Epochs(progress.next_evaluation - progress.step, progress);
    const Json epochs = {{"first_epoch_num", *block_}, {"epoch_count", length}};
    add({kStart, "block_start", {}, benchmark_.counts_samples ? after(progress.step) : epochs});
  };
  const auto close_block = [&] {
    if (!block_) return;
    const Json epochs = {{"first_epoch_num", *std::exchange(block_, {})}};
    add({kEnd, "block_stop", {}, benchmark_.counts_samples ? after(progress.step) : epochs});
  };

  switch (event) {
    case Event::kRunStart:
      add({kEnd, "init_stop"});
      add({kStart, "run_start"});
      add({kPoint, "train_samples", progress.training_samples});
      add({kPoint, "eval_samples", progress.validation_samples});
      break;
    case Event::kEpochStart:
      open_block();
      add({kStart, "epoch_start", {}, {{"epoch_num", epoch_ahead}}});
      break;
    case Event::kEpochEnd:
      add({kEnd,
           "epoch_stop",
           {},
           {{"epoch_num", DivideRoundingUp(progress.step, progress.steps_per_epoch) - 1 +
                              benchmark_.first_epoch_num}}});
      break;
    case Event::kEvaluationStart:
      close_block();
      add({kStart, "eval_start", {}, after(progress.step)});
      break;
    case Event::kMetricsDeferred:
      open_block();
      break;
    case Event::kEvaluationEnd:
      add({kPoint, "eval_accuracy", Accuracy(progress.evaluation.metrics),
           after(progress.evaluation.step)});
      add({kEnd, "eval_stop", {}, after(progress.evaluation.step)});
      if (!progress.target_met && progress.step < progress.last_step) open_block();
      break;
    case Event::kRunEnd:
      close_block();
      add({kEnd, "run_stop", {}, {{"status", progress.succeeded ? "success" : "aborted"}}});
      break;
    case Event::kStepEnd:
    case Event::kLosses:
    case Event::kEvaluationStep:
    case Event::kSaveStart:
    case Event::kSaveEnd:
    case Event::kSaved:
    case Event::kFinalMetrics:
      break;
  }
  return events;
}

Json MllogHook::Accuracy(const Metrics& metrics) const {
  const Json own = workload_.Accuracy(metrics);
  return own.is_null() ? Json(metrics.at(main_metric_)) : own;
}

absl::Status MllogHook::Write(const std::vector<MllogEvent>& events, int64_t time_ms) {
  std::string lines;
  for (const MllogEvent& event : events) lines += FormatMllogLine(event, time_ms);
  return file_.Append(lines);
}

}  // namespace trainmark
