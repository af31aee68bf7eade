#include "common/train/hooks/metrics_hook.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/data/png.h"
#include "common/logging/dllogger.h"
#include "common/logging/tensorboard.h"
#include "common/train/run/run_folder.h"

namespace trainmark {
namespace {

constexpr char kThroughput[] = "throughput";
constexpr char kPeakMemory[] = "peak_memory";
constexpr char kDuration[] = "duration";

// Losses and evaluation metrics have no unit.
std::string_view UnitOf(std::string_view name) {
  for (const char* time : {kStepTime, kDataWait, kComputeTime, kCollectiveWait, kDuration}) {
    if (name == time) return "s";
  }
  return name == kThroughput ? "samples/s" : name == kPeakMemory ? "B" : "";
}

// Returns the epoch that `step` belongs to, counting from 1.
int64_t EpochOf(int64_t step, const Progress& progress) {
  return DivideRoundingUp(step, progress.steps_per_epoch);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Hook>> MetricsHook::Create(const Runtime& runtime,
                                                          const Path& run_folder) {
  TM_ASSIGN_OR_RETURN(File lines, ContinueLog(run_folder / kMetricsFile));
  std::optional<File> tensorboard;
  if (runtime.config.logging().tensorboard()) {
    const Path folder = run_folder / kTensorBoardFolder;
    TM_RETURN_IF_ERROR(CreateFolder(folder));
    TM_ASSIGN_OR_RETURN(tensorboard, File::Create(folder / TensorBoardFileName(NowMilliseconds())));
  }
  return std::make_unique<MetricsHook>(runtime, std::move(lines), std::move(tensorboard));
}

MetricsHook::MetricsHook(const Runtime& runtime, File lines, std::optional<File> tensorboard)
    : runtime_(runtime),
      lines_(std::move(lines)),
      tensorboard_(std::move(tensorboard)),
      flusher_(std::chrono::duration<double>(runtime.config.logging().flush_seconds()),
               [this] { Flush(); }) {}

absl::Status MetricsHook::On(Event event, const Progress& progress) {
  if (event == Event::kRunStart) Start(progress);
  if (event == Event::kLosses) AddInterval(progress);
  if (event == Event::kEpochEnd) AddEpoch(progress);
  if (event == Event::kEvaluationEnd) AddEvaluation(progress);
  if (event == Event::kFinalMetrics) {
    const int64_t step = progress.evaluation.step;
    AddLine(progress, {EpochOf(step, progress), step}, "eval", progress.final_metrics);
    AddScalars(progress, step, "eval", progress.final_metrics);
    Flush();
  }
  if (event == Event::kRunEnd) {
    Metrics whole = {{kDuration, progress.seconds()}};
    const int64_t samples = (progress.step - progress.first_step) * progress.global_batch_size;
    if (samples > 0 && progress.seconds() > 0) whole[kThroughput] = samples / progress.seconds();
    AddLine(progress, Json::array(), "run", whole);
    Flush();
  }
  TM_RETURN_IF_ERROR(lines_.status());
  return tensorboard_ ? tensorboard_->status() : absl::OkStatus();
}

void MetricsHook::Start(const Progress& progress) {
  const RunRecord& record = runtime_.config.run();
  const Json parameters = {{"format_version", kRunFolderFormatVersion},
                           {"workload", record.workload()},
                           {"preset", record.preset()},
                           {"seed", record.seed()},
                           {"world_size", runtime_.communicator.shard().world_size},
                           {"global_batch_size", progress.global_batch_size},
                           {"steps_per_epoch", progress.steps_per_epoch},
                           {"resumed_from_step", progress.first_step}};
  const int64_t now_ms = progress.now_ms;
  lines_.Add([=] { return FormatDlloggerData({now_ms, now_ms}, "PARAMETER", parameters); });
  const TensorBoardTime next = {progress.first_step + 1, now_ms};
  if (tensorboard_) tensorboard_->Add([next] { return FormatTensorBoardStart(next); });
}

void MetricsHook::AddInterval(const Progress& progress) {
  Metrics values = progress.losses;
  values.insert(progress.pace->times.begin(), progress.pace->times.end());
  values.insert({{"learning_rate", progress.learning_rate},
                 {kThroughput, progress.pace->samples_per_second},
                 {kPeakMemory, progress.pace->peak_bytes}});
  AddLine(progress, {EpochOf(progress.step, progress), progress.step}, "train", values);
  AddScalars(progress, progress.step, "train", std::move(values));
}

void MetricsHook::AddEpoch(const Progress& progress) {
  Metrics values = GlobalMeans(progress.epoch.losses);
  Metrics times = GlobalMeans(progress.epoch.times);
  values[kThroughput] = progress.global_batch_size / times.at(kStepTime);
  values[kDuration] = progress.epoch.steps * times.at(kStepTime);
  values.merge(times);
  const int64_t epoch = EpochOf(progress.step, progress);
  AddLine(progress, Json::array({epoch}), "train", values);
  if (progress.step % progress.steps_per_epoch == 0) {
    AddScalars(progress, epoch, "train_epoch", std::move(values));
  }
}

void MetricsHook::AddEvaluation(const Progress& progress) {
  const Evaluation& evaluation = progress.evaluation;
  Metrics values = evaluation.metrics;
  values.insert({{kDuration, evaluation.inference_seconds},
                 {kThroughput, evaluation.samples / evaluation.inference_seconds}});
  const int64_t epoch = EpochOf(evaluation.step, progress);
  AddLine(progress, {epoch, evaluation.step}, "eval", values);
  AddScalars(progress, evaluation.step, "eval", values);
  if (evaluation.step % progress.steps_per_epoch == 0) {
    AddScalars(progress, epoch, "eval_epoch", std::move(values));
  }
  if (!tensorboard_) return;
  for (const auto& picture : evaluation.pictures) {
    tensorboard_->Add([time = TensorBoardTime{evaluation.step, progress.now_ms},
                       tag = "eval/" + picture.first, pixels = picture.second.contiguous()] {
      const ImageSize size(pixels.size(1), pixels.size(0));
      return FormatTensorBoardImage(time, tag, size.width, size.height,
                                    EncodePng(pixels.const_data_ptr<uint8_t>(), size));
    });
  }
}

void MetricsHook::AddLine(const Progress& progress, Json step, std::string_view phase,
                          const Metrics& values) {
  const DlloggerTime time = {progress.start_ms, progress.now_ms};
  Metrics named;
  for (const auto& [name, value] : values) {
    const std::string metric = absl::StrCat(phase, ".", name);
    named[metric] = value;
    if (!metrics_with_unit_.insert(metric).second) continue;
    lines_.Add(
        [time, metric, unit = UnitOf(name)] { return FormatDlloggerUnit(time, metric, unit); });
  }
  lines_.Add([time, step = std::move(step), named = std::move(named)] {
    return FormatDlloggerData(time, step, ToJson(named));
  });
}

void MetricsHook::AddScalars(const Progress& progress, int64_t step, std::string section,
                             Metrics values) {
  if (!tensorboard_) return;
  tensorboard_->Add(
      [time = TensorBoardTime{step, progress.now_ms}, section = std::move(section),
       values = std::move(values)] { return FormatTensorBoardScalars(time, section, values); });
}

void MetricsHook::Flush() {
  lines_.Flush();
  if (tensorboard_) tensorboard_->Flush();
}

}  // namespace trainmark
