#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_H_

#include <cstdint>
#include <utility>

#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/distributed/communicator.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/network.h"
#include "workloads/dlrm/plan.h"
#include "workloads/dlrm/tables.h"

namespace trainmark::dlrm {

// One rank's part of a DLRM.
struct Model {
  Model(const ModelConfig& config, Plan plan, uint64_t seed, torch::Device device,
        Communicator& communicator)
      : network(config, seed, device),
        tables(config, std::move(plan), seed, device, communicator) {}

  // Collective, with batches of one size. Returns [N] in fp32.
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

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_H_
