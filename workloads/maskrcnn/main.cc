#include "common/train/program.h"
#include "workloads/maskrcnn/workload.h"

int main(int argc, char** argv) {
  return trainmark::RunProgram(trainmark::maskrcnn::Definition(), argc, argv);
}
