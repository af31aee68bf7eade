#ifndef TRAINMARK_COMMON_CHECKPOINT_SNAPSHOT_H_
#define TRAINMARK_COMMON_CHECKPOINT_SNAPSHOT_H_

#include <map>
#include <string>

#include "common/checkpoint/state.h"

namespace trainmark {

// A copy on the host of this rank's part of a State, to which it can be put back.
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
