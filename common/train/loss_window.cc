#include "common/train/loss_window.h"

#include <cmath>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/strings/str_format.h"

namespace trainmark {

void LossWindow::Add(const Losses& losses) {
  if (names_.empty()) {
    for (const auto& [name, loss] : losses) names_.push_back(name);
  }
  ABSL_CHECK_EQ(losses.size(), names_.size());
  for (const std::string& name : names_) values_.push_back(losses.at(name));
}

absl::StatusOr<Metrics> LossWindow::Drain(int64_t last_step, Communicator& communicator) {
  const torch::Tensor sums = torch::stack(std::exchange(values_, {}));
  communicator.Sum(sums);
  const torch::Tensor on_host = sums.cpu();
  const int64_t steps = on_host.numel() / names_.size();
  const auto* value = on_host.const_data_ptr<float>();
  Metrics means;
  for (int64_t step = last_step - steps + 1; step <= last_step; ++step) {
    for (const std::string& name : names_) {
      if (!std::isfinite(*value)) {
        return absl::OutOfRangeError(
            absl::StrFormat("%s is %g at step %d; training has diverged, so try a lower "
                            "schedule.peak_learning_rate",
                            name, *value, step));
      }
      means[name] += *value++;
    }
  }
  for (auto& [name, mean] : means) mean /= steps * communicator.shard().world_size;
  return means;
}

}  // namespace trainmark
