#ifndef TRAINMARK_COMMON_TRAIN_PROGRAM_H_
#define TRAINMARK_COMMON_TRAIN_PROGRAM_H_

#include "common/train/workload.h"

namespace trainmark {

// The whole of a workload's program: its main() returns this.
int RunProgram(const WorkloadDefinition& workload, int argc, char** argv);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROGRAM_H_
