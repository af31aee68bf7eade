// An in-memory backup of a State.
//
//   const Snapshot before(state);
//   TakeTrialSteps();
//   before.Restore();

#ifndef TRAINMARK_COMMON_CHECKPOINT_SNAPSHOT_H_
#define TRAINMARK_COMMON_CHECKPOINT_SNAPSHOT_H_

#include <map>
#include <string>

#include "common/checkpoint/state.h"

namespace trainmark {

// Copies this rank's tensors of a State to the host, so that they can be restored later.
class Snapshot {
 public:
  // `state` must outlive the snapshot.
  explicit Snapshot(const State& state) : state_(state) {
    for (const auto& [name, entry] : state.tensors()) {
      copies_[name] = entry.value.detach().to(torch::Device(torch::kCPU), entry.value.scalar_type(),
                                              /*non_blocking=*/false, /*copy=*/true);
    }
  }

  void Restore() const {
    for (const auto& [name, entry] : state_.tensors()) entry.value.detach().copy_(copies_.at(name));
  }

 private:
  const State& state_;
  std::map<std::string, torch::Tensor> copies_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_SNAPSHOT_H_
