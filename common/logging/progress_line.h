// Formats training progress, metrics, durations and sizes for the console.

#ifndef TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_
#define TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace trainmark {

// Named numbers, such as losses or the results of an evaluation.
using Metrics = std::map<std::string, double>;

// The keys of Pace::times: the time of a whole step, and its three parts.
inline constexpr char kStepTime[] = "step_time";
inline constexpr char kDataWait[] = "data_wait";
inline constexpr char kComputeTime[] = "compute_time";
inline constexpr char kCollectiveWait[] = "collective_wait";

// The speed of training, excluding evaluation and checkpointing.
struct Pace {
  // Mean seconds per step. With one rank, kComputeTime and kCollectiveWait are absent.
  Metrics times;
  double samples_per_second = 0;
  int64_t peak_bytes = 0;  // Peak memory use on the training device.
  int64_t steps = 0;       // The number of steps that were measured.
};

struct ProgressLine {
  int64_t first_step = 0;  // The steps taken before this process began; not zero after a resume.
  int64_t step = 0;
  int64_t last_step = 0;
  int64_t steps_per_epoch = 1;
  int64_t global_batch_size = 1;
  double seconds = 0;  // Wall time since `first_step`.
  double learning_rate = 0;
  Metrics losses;
  std::optional<Pace> pace = {};
  double tokens_per_sample = 0;  // If positive, the throughput is also shown in tokens.
};

// Returns a line such as "step 40/200  epoch 0.80  loss 1.234  lr 0.1  512 samples/s  ETA 0:20".
// The ETA is to `last_step`; a run that meets its target ends sooner. If `line.pace` is set, the
// throughput comes from it, and the percentage done, step times and peak memory are appended.
std::string Format(const ProgressLine& line);

// Both return a progress bar followed by short fields, narrower than `columns`. Trailing fields
// that do not fit are dropped. `share_done` is in [0, 1].
std::string FormatBar(const ProgressLine& line, int columns);
std::string FormatBar(double share_done, const std::vector<std::string>& fields, int columns);

// Returns the sum of the losses alone, under the name "loss". `losses` has that sum as
// "total_loss", unless there is only one loss.
Metrics TotalLoss(const Metrics& losses);

// These take a line whose fields are separated by two spaces, and make it narrower than `columns`,
// as far as whole fields allow. The first drops trailing fields, and the second moves them to
// further lines. If `columns` is 0, both return the line as it is.
std::string DropFieldsToFit(std::string_view line, int columns);
std::string WrapFieldsToFit(std::string_view line, int columns);

// Formats Pace::times, as in "12.5 ms/step  data 0.02 ms".
std::string FormatTimes(const Metrics& times);

// Returns text such as "top1 0.7512  top5 0.93".
std::string Format(const Metrics& metrics);
// Formats only the metrics in `names`, or all metrics if `names` is empty.
std::string Format(Metrics metrics, const std::set<std::string>& names);

// "0:07", "12:30" or "3:04:05".
std::string FormatDuration(double seconds);

// "512 B", "1.5 MiB" or "97.4 GiB".
std::string FormatBytes(double bytes);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_
