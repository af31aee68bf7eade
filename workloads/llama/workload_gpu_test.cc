#include "workloads/llama/workload.h"

#include "common/train/testing/step_suite.h"

namespace trainmark {

// With one rank, sharding still gathers and scatters, so a graph must capture those collectives.
INSTANTIATE_TEST_SUITE_P(
    llama, StepTest,
    testing::Values(StepCase{llama::Definition()},
                    StepCase{llama::Definition(),
                             {"lora.rank=8", "lora.dropout=0.1", "lora.layers=qkv_proj,up_proj",
                              "distributed.sharding=full", "model.recompute=true"}},
                    StepCase{llama::Definition(), {"distributed.sharding=full", "model.depth=3"}},
                    StepCase{llama::Definition(),
                             {"distributed.sharding=optimizer", "model.tied_head=true",
                              "model.recompute=true"}}));

}  // namespace trainmark
