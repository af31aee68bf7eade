// The DLRM workload, which predicts clicks on Criteo's logs. See README.md.

#ifndef TRAINMARK_WORKLOADS_DLRM_WORKLOAD_H_
#define TRAINMARK_WORKLOADS_DLRM_WORKLOAD_H_

#include "common/train/workload.h"

namespace trainmark::dlrm {

WorkloadDefinition Definition();

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_WORKLOAD_H_
