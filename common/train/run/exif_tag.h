// Decides whether an image workload applies the EXIF orientation of its images.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_EXIF_TAG_H_
#define TRAINMARK_COMMON_TRAIN_RUN_EXIF_TAG_H_

#include <cstdint>

#include "common/data/orientation.h"
#include "common/train/run/run.pb.h"
#include "common/train/workload.h"

namespace trainmark {

// Follows the key exif_orientation, with one exception. The MLPerf reference ignores the
// orientation, so a closed run on the benchmark's own data must ignore it too. That data is
// recognized by its sample counts; pass 0 for a split that is not opened.
inline ExifTag ExifTagFor(const WorkloadContext& context, const Benchmark& benchmark,
                          int64_t training_samples, int64_t validation_samples) {
  const auto run = context.config.Get<RunConfig>();
  if (!run.exif_orientation()) return ExifTag::kIgnore;
  const bool closed = run.submission().division() == SubmissionConfig::closed;
  const bool is_benchmark_data =
      (training_samples == 0 || training_samples == benchmark.training_samples) &&
      (validation_samples == 0 || validation_samples == benchmark.validation_samples);
  if (!closed || !is_benchmark_data) return ExifTag::kApply;
  context.journal.Say("EXIF orientations are ignored, as in MLPerf's reference");
  return ExifTag::kIgnore;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_EXIF_TAG_H_
