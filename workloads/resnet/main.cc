#include "common/train/program.h"
#include "workloads/resnet/workload.h"

int main(int argc, char** argv) {
  return trainmark::RunProgram(trainmark::resnet::Definition(), argc, argv);
}
