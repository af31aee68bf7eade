#ifndef TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_
#define TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace trainmark {

// Named numbers, such as losses or the scores of an evaluation.
using Metrics = std::map<std::string, double>;

// A step's time, and its parts.
inline constexpr char kStepTime[] = "step_time";
inline constexpr char kDataWait[] = "data_wait";
inline constexpr char kComputeTime[] = "compute_time";
inline constexpr char kCollectiveWait[] = "collective_wait";

// How fast training goes, without evaluations and saves.
struct Pace {
  Metrics times;  // Seconds a step. A single rank lacks the last two.
  double samples_per_second = 0;
  int64_t peak_bytes = 0;  // Of the device.
  int64_t steps = 0;       // Over which it was taken.
};

struct ProgressLine {
  int64_t first_step = 0;  // The steps taken before this process began; not zero after a resume.
  int64_t step = 0;
  int64_t last_step = 0;
  int64_t steps_per_epoch = 1;
  int64_t global_batch_size = 1;
  double seconds = 0;  // Since `first_step`.
  double learning_rate = 0;
  Metrics losses;
  std::optional<Pace> pace = {};
};

// "step 40/200  epoch 0.80  loss 1.234  lr 0.1  512 samples/s  ETA 0:20". The ETA is to
// `last_step`; a run that meets its target ends sooner. With a pace the speed is its own, and the
// percentage, the times and the memory follow.
std::string Format(const ProgressLine& line);

// The same as a bar and brief fields, narrower than `columns`. The last fields go if need be.
std::string FormatBar(const ProgressLine& line, int columns);
std::string FormatBar(double share_done, const std::vector<std::string>& fields, int columns);

// "12.5 ms/step  data 0.02 ms", from those of a Pace.
std::string FormatTimes(const Metrics& times);

// "top1 0.7512  top5 0.93".
std::string Format(const Metrics& metrics);
// The same of those that are named, or of all if none is.
std::string Format(Metrics metrics, const std::set<std::string>& names);

// "0:07", "12:30" or "3:04:05".
std::string FormatDuration(double seconds);

// "512 B", "1.5 MiB" or "97.4 GiB".
std::string FormatBytes(double bytes);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_
