// TensorBoard's event files. Each function returns whole records, to be appended to one.

#ifndef TRAINMARK_COMMON_LOGGING_TENSORBOARD_H_
#define TRAINMARK_COMMON_LOGGING_TENSORBOARD_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/logging/progress_line.h"

namespace trainmark {

struct BoardTime {
  int64_t step;  // The horizontal axis.
  int64_t now_ms;
};

// TensorBoard reads the files of a folder in order of name, which for these is that of time.
std::string BoardFileName(int64_t now_ms);

// What a file starts with. It hides what earlier files hold from this step on, as when a run
// resumes from a checkpoint that it had gone beyond.
std::string FormatBoardStart(BoardTime time);

// Their tags are "<section>/<name>".
std::string FormatBoardScalars(BoardTime time, std::string_view section, const Metrics& scalars);
std::string FormatBoardPicture(BoardTime time, std::string_view tag, int width, int height,
                               std::string_view png);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_TENSORBOARD_H_
