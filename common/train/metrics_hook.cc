#include "common/train/metrics_hook.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/data/png.h"
#include "common/logging/dllogger.h"
#include "common/logging/tensorboard.h"
#include "common/train/run_folder.h"

namespace trainmark {
namespace {

constexpr char kThroughput[] = "throughput";
constexpr char kPeakMemory[] = "peak_memory";
constexpr char kDuration[] = "duration";

// Losses and scores have none.
std::string_view UnitOf(std::string_view name) {
  for (const char* time : {kStepTime, kDataWait, kComputeTime, kCollectiveWait, kDuration}) {
    if (name == time) return "s";
  }
  return name == kThroughput ? "samples/s" : name == kPeakMemory ? "B" : "";
}

// That which a step belongs to, from 1.
int64_t EpochOf(int64_t step, const Progress& progress) {
  return DivideRoundingUp(step, progress.steps_per_epoch);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Hook>> MetricsHook::Create(const Job& job) {
  TM_ASSIGN_OR_RETURN(File lines, ContinueDlloggerFile(job.run_folder() / kMetricsFile));
  std::optional<File> board;
  if (job.config().logging().tensorboard()) {
    const Path folder = job.run_folder() / kTensorBoardFolder;
    TM_RETURN_IF_ERROR(CreateFolder(folder));
    TM_ASSIGN_OR_RETURN(board, File::Create(folder / BoardFileName(NowMilliseconds())));
  }
  return std::make_unique<MetricsHook>(job, std::move(lines), std::move(board));
}

MetricsHook::MetricsHook(const Job& job, File lines, std::optional<File> board)
    : job_(job),
      lines_(std::move(lines)),
      board_(std::move(board)),
      flusher_(std::chrono::duration<double>(job.config().logging().flush_seconds()),
               [this] { Flush(); }) {}

absl::Status MetricsHook::On(Event event, const Progress& progress) {
  if (event == Event::kRunStart) Start(progress);
  if (event == Event::kLosses) AddInterval(progress);
  if (event == Event::kEpochEnd) AddEpoch(progress);
  if (event == Event::kEvaluationEnd) AddEvaluation(progress);
  if (event == Event::kFinalScores) {
    const int64_t step = progress.evaluation.step;
    AddLine(progress, {EpochOf(step, progress), step}, "eval", progress.final_scores);
    AddScalars(progress, step, "eval", progress.final_scores);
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
  return board_ ? board_->status() : absl::OkStatus();
}

void MetricsHook::Start(const Progress& progress) {
  const RunRecord& record = job_.config().run();
  const Json parameters = {{"format_version", kRunFolderFormatVersion},
                           {"workload", record.workload()},
                           {"preset", record.preset()},
                           {"seed", record.seed()},
                           {"world_size", job_.communicator().shard().world_size},
                           {"global_batch_size", progress.global_batch_size},
                           {"steps_per_epoch", progress.steps_per_epoch},
                           {"resumed_from_step", progress.first_step}};
  const int64_t now_ms = progress.now_ms;
  lines_.Add([=] { return FormatDlloggerData({now_ms, now_ms}, "PARAMETER", parameters); });
  const BoardTime next = {progress.first_step + 1, now_ms};
  if (board_) board_->Add([next] { return FormatBoardStart(next); });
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
  if (!board_) return;
  for (const auto& picture : evaluation.pictures) {
    board_->Add([time = BoardTime{evaluation.step, progress.now_ms}, tag = "eval/" + picture.first,
                 pixels = picture.second.contiguous()] {
      const ImageSize size(pixels.size(1), pixels.size(0));
      return FormatBoardPicture(time, tag, size.width, size.height,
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
    if (!have_units_.insert(metric).second) continue;
    lines_.Add(
        [time, metric, unit = UnitOf(name)] { return FormatDlloggerUnit(time, metric, unit); });
  }
  lines_.Add([time, step = std::move(step), named = std::move(named)] {
    return FormatDlloggerData(time, step, ToJson(named));
  });
}

void MetricsHook::AddScalars(const Progress& progress, int64_t step, std::string section,
                             Metrics values) {
  if (!board_) return;
  board_->Add([time = BoardTime{step, progress.now_ms}, section = std::move(section),
               values = std::move(values)] { return FormatBoardScalars(time, section, values); });
}

void MetricsHook::Flush() {
  lines_.Flush();
  if (board_) board_->Flush();
}

}  // namespace trainmark
