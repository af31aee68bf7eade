// The whole DLRM: the embedding tables, which are sharded, and the dense network, which is
// replicated. data/clicks.h describes a batch of N samples.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_MODEL_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_MODEL_H_

#include <cstdint>
#include <utility>

#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/distributed/collectives/communicator.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/model/network.h"
#include "workloads/dlrm/model/plan.h"
#include "workloads/dlrm/model/tables.h"

namespace trainmark::dlrm {

// One rank's part of a DLRM.
struct Model {
  Model(const ModelConfig& config, ShardingPlan plan, uint64_t seed, torch::Device device,
        Communicator& communicator)
      : network(config, seed, device),
        tables(config, std::move(plan), seed, device, communicator) {}

  // Returns [N] in fp32. This is a collective, and N must be the same on all ranks.
  torch::Tensor Logits(const Batch& batch) {
    torch::Tensor bottom;
    const torch::Tensor embedded =
        tables.Embed(batch["ids"], [&] { bottom = network.Bottom(batch["dense"]); });
    return network.Logits(bottom, embedded);
  }

  // The mean binary cross-entropy.
  torch::Tensor Loss(const Batch& batch) {
    return torch::binary_cross_entropy_with_logits(Logits(batch), batch["labels"]);
  }

  void AddTo(State& state) const {
    state.Add(network);
    tables.AddTo(state, tables.replicated(), tables.owned());
  }

  Network network;
  Tables tables;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_MODEL_H_
