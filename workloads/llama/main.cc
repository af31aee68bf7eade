#include "common/train/program.h"
#include "workloads/llama/workload.h"

int main(int argc, char** argv) {
  return trainmark::RunProgram(trainmark::llama::Definition(), argc, argv);
}
