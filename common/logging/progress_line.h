#ifndef TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_
#define TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_

#include <cstdint>
#include <map>
#include <string>

namespace trainmark {

// Named numbers, such as losses or the scores of an evaluation.
using Metrics = std::map<std::string, double>;

struct ProgressLine {
  int64_t first_step = 0;  // The steps taken before this process began; not zero after a resume.
  int64_t step = 0;
  int64_t last_step = 0;
  int64_t steps_per_epoch = 1;
  int64_t global_batch_size = 1;
  double seconds = 0;  // Since `first_step`.
  double learning_rate = 0;
  Metrics losses;
};

// "step 40/200  epoch 0.80  loss 1.234  lr 0.1  512 samples/s  ETA 0:20". The ETA is to
// `last_step`; a run that meets its target ends sooner.
std::string Format(const ProgressLine& line);

// "top1 0.7512  top5 0.93".
std::string Format(const Metrics& metrics);

// "0:07", "12:30" or "3:04:05".
std::string FormatDuration(double seconds);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_PROGRESS_LINE_H_
