// The entry point of a workload's program. It provides the commands and flags that all workloads
// share, starts the ranks, and runs the command.
//
//   int main(int argc, char** argv) { return trainmark::RunProgram(Definition(), argc, argv); }

#ifndef TRAINMARK_COMMON_TRAIN_PROGRAM_H_
#define TRAINMARK_COMMON_TRAIN_PROGRAM_H_

#include "common/train/workload.h"

namespace trainmark {

// Parses the command line, runs the command, and returns the exit code for main().
int RunProgram(const WorkloadDefinition& workload, int argc, char** argv);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROGRAM_H_
