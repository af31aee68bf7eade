// MLPerf's ResNet-50 benchmark: its data set, target and rules, and the hyperparameters to log.

#ifndef TRAINMARK_WORKLOADS_RESNET_MLPERF_H_
#define TRAINMARK_WORKLOADS_RESNET_MLPERF_H_

#include "common/formats/benchmark.h"
#include "common/train/definition.h"

namespace trainmark::resnet {

Benchmark ImageNetBenchmark();

MlperfRecipe Mlperf();

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_MLPERF_H_
