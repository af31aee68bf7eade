// Writes TensorBoard's event files. Each Format function returns whole records, which the caller
// appends to the file.

#ifndef TRAINMARK_COMMON_LOGGING_TENSORBOARD_H_
#define TRAINMARK_COMMON_LOGGING_TENSORBOARD_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "common/logging/progress_line.h"

namespace trainmark {

struct TensorBoardTime {
  int64_t step;  // The horizontal axis.
  int64_t now_ms;
};

// Returns a name for a new event file. TensorBoard reads a folder's files in order of name, and
// these names sort by time.
std::string TensorBoardFileName(int64_t now_ms);

// Returns the records that start a file. They make TensorBoard hide the events of earlier files
// from `time.step` on, which matters when a run resumes from a checkpoint that it had already
// passed.
std::string FormatTensorBoardStart(TensorBoardTime time);

// Each scalar is tagged "<section>/<name>".
std::string FormatTensorBoardScalars(TensorBoardTime time, std::string_view section,
                                     const Metrics& scalars);
std::string FormatTensorBoardImage(TensorBoardTime time, std::string_view tag, int width,
                                   int height, std::string_view png);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_TENSORBOARD_H_
