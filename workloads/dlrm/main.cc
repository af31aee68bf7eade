#include "common/train/program.h"
#include "workloads/dlrm/workload.h"

int main(int argc, char** argv) {
  return trainmark::RunProgram(trainmark::dlrm::Definition(), argc, argv);
}
