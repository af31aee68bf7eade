#include "common/train/loop/loss_window.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/status_macros.h"
#include "common/distributed/collectives/agreement.h"
#include "common/distributed/watchdog/blame.h"

namespace trainmark {
namespace {

// Returns the error for a loss that is not finite. It names the first rank whose `own` loss is not
// finite, or no rank if only the sum over ranks overflowed.
absl::Status Diverged(const std::string& name, int64_t step, double mean, double own,
                      Communicator& communicator) {
  const absl::Status error = absl::OutOfRangeError(absl::StrFormat(
      "%s is %g at step %d; training has diverged, so try a lower schedule.peak_learning_rate",
      name, mean, step));
  TM_RETURN_IF_ERROR(AllOk(std::isfinite(own) ? absl::OkStatus() : error, communicator));
  return MarkShared(error);
}

}  // namespace

absl::Status LossWindow::Add(const Losses& losses) {
  const auto names = std::views::keys(losses);
  if (names_.empty()) {
    names_.assign(names.begin(), names.end());
    const absl::Status same = CheckSame("the losses", absl::StrJoin(names_, ", "), communicator_);
    if (!same.ok()) return MarkShared(absl::FailedPreconditionError(same.message()));
  } else if (!std::ranges::equal(names, names_)) {
    return absl::FailedPreconditionError(
        absl::StrFormat("the losses were '%s' and are now '%s'", absl::StrJoin(names_, ", "),
                        absl::StrJoin(std::vector(names.begin(), names.end()), ", ")));
  }
  for (const auto& [name, loss] : losses) {
    values_.push_back(loss.value);
    if (loss.logged_only) only_logged_.insert(name);
  }
  return absl::OkStatus();
}

absl::StatusOr<Metrics> LossWindow::Drain(int64_t last_step, Meters& meters) {
  const Activity::Span span(communicator_.activity(), "reading the losses", Activity::kBrief);
  const torch::Tensor own = torch::stack(std::exchange(values_, {}));
  const torch::Tensor sums = own.clone();
  communicator_.Sum(sums);
  const torch::Tensor on_host = sums.cpu();
  const int64_t steps = on_host.numel() / names_.size();
  const auto* const first = on_host.const_data_ptr<float>();
  const float* sum = first;

  Metrics means;
  const auto add = [&](const std::string& name, double value) {
    meters[name].Add(value);
    means[name] += value;
  };
  for (int64_t step = last_step - steps + 1; step <= last_step; ++step) {
    int losses = 0;
    double total = 0;
    for (const std::string& name : names_) {
      const double value = static_cast<double>(*sum++) / communicator_.shard().world_size;
      add(name, value);
      if (only_logged_.contains(name)) continue;
      if (!std::isfinite(value)) {
        const torch::Tensor share = own[sum - first - 1];
        return Diverged(name, step, value, share.item<double>(), communicator_);
      }
      ++losses;
      total += value;
    }
    if (losses > 1) add("total_loss", total);
  }
  for (auto& [name, mean] : means) mean /= steps;
  return means;
}

}  // namespace trainmark
