#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/split.h"

namespace trainmark::maskrcnn {

// Bad input if most of the first objects have a box that is far from their mask, unless that is
// `allowed`. A smaller share draws a warning.
absl::Status CheckBoxesFitMasks(const Split& split, bool allowed, Journal& journal);

// Says what training leaves out of a split.
void ReportLeftOut(const Split& split, const ModelConfig& config, Journal& journal);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_
