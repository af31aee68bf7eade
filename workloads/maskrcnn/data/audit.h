#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_

#include <string>
#include <vector>

#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/split.h"

namespace trainmark::maskrcnn {

// Lines for the user: what training leaves out of a split, and whether its boxes look wrong.
std::vector<std::string> AuditForTraining(const Split& split, const ModelConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_AUDIT_H_
