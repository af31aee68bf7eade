// Checks and notes on a split's annotations, made before training starts.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/split.h"

namespace trainmark::maskrcnn {

// Compares the boxes of the first 1000 objects with their masks. Returns bad input if more than
// half are far apart, unless `allowed` is true. Otherwise warns if more than a tenth are.
absl::Status CheckBoxesFitMasks(const Split& split, bool allowed, Journal& journal);

// Logs how many crowds and empty boxes training leaves out, and how many images then have no
// object.
void ReportLeftOut(const Split& split, const ModelConfig& config, Journal& journal);

// Returns bad input if most objects are marked as crowds, unless that is `allowed`.
absl::Status CheckCrowdsAreFew(const Split& split, bool allowed);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_
