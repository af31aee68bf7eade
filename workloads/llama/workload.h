// Pre-training and fine-tuning of Llama language models, from a tiny one to those of MLPerf.

#ifndef TRAINMARK_WORKLOADS_LLAMA_WORKLOAD_H_
#define TRAINMARK_WORKLOADS_LLAMA_WORKLOAD_H_

#include "common/train/definition.h"

namespace trainmark::llama {

WorkloadDefinition Definition();

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_WORKLOAD_H_
