#ifndef TRAINMARK_COMMON_TRAIN_EXIF_TAG_H_
#define TRAINMARK_COMMON_TRAIN_EXIF_TAG_H_

#include <cstdint>

#include "common/data/orientation.h"
#include "common/train/run.pb.h"
#include "common/train/workload.h"

namespace trainmark {

// MLPerf's references ignore the EXIF orientation, so a closed run on the benchmark's own data must
// too. That data is known by its sizes, of which 0 stands for a split that is not opened.
inline ExifTag ExifTagFor(const WorkloadContext& context, const Benchmark& benchmark,
                          int64_t training_samples, int64_t validation_samples) {
  const auto run = context.config.Get<RunConfig>();
  if (!run.exif_orientation()) return ExifTag::kIgnore;
  const bool closed = run.submission().division() == SubmissionConfig::closed;
  const bool its_data =
      (training_samples == 0 || training_samples == benchmark.training_samples) &&
      (validation_samples == 0 || validation_samples == benchmark.validation_samples);
  if (!closed || !its_data) return ExifTag::kApply;
  context.journal.Say("EXIF orientations are ignored, as in MLPerf's reference");
  return ExifTag::kIgnore;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_EXIF_TAG_H_
