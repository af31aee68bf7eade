#ifndef TRAINMARK_COMMON_TRAIN_UTILISATION_H_
#define TRAINMARK_COMMON_TRAIN_UTILISATION_H_

#include "common/formats/json.h"
#include "common/train/job.h"

namespace trainmark {

// For the summary of `bench`: what share of the devices' peak the model's own operations reach.
// The peak is bench.peak_tflops, or else that of a large matrix product, which this times. Empty
// if the workload does not count its operations.
Json ReportUtilisation(const Job& job, double samples_per_second);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_UTILISATION_H_
