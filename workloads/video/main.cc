#include "common/train/program.h"
#include "workloads/video/workload.h"

int main(int argc, char** argv) {
  return trainmark::RunProgram(trainmark::video::Definition(), argc, argv);
}
