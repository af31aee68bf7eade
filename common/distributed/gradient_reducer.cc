#include "common/distributed/gradient_reducer.h"

#include <functional>
#include <memory>
#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "torch/csrc/autograd/function_hook.h"
#include "torch/csrc/autograd/variable.h"

namespace trainmark {
namespace {

// Each gradient starts on a cache line.
int64_t PaddedSize(const torch::Tensor& parameter) { return RoundUp(parameter.numel(), 16); }

struct Callback final : torch::autograd::PostAccumulateGradHook {
  explicit Callback(std::function<void()> function) : function(std::move(function)) {}
  void operator()(const torch::Tensor& /*parameter*/) override { function(); }

  std::function<void()> function;
};

}  // namespace

GradientReducer::GradientReducer(std::vector<torch::Tensor> parameters, Communicator& communicator,
                                 int64_t bucket_bytes)
    : parameters_(std::move(parameters)), communicator_(communicator) {
  ABSL_CHECK(!parameters_.empty());
  int64_t size = 0;
  for (const torch::Tensor& parameter : parameters_) size += PaddedSize(parameter);
  flat_ = torch::zeros(size, parameters_[0].options());

  int64_t begin = 0;
  int64_t end = 0;
  int count = 0;
  for (auto parameter = parameters_.rbegin(); parameter != parameters_.rend(); ++parameter) {
    ABSL_CHECK(parameter->is_non_overlapping_and_dense());
    parameter->mutable_grad() = flat_.as_strided(parameter->sizes(), parameter->strides(), end);
    torch::autograd::impl::set_post_acc_grad_hooks(
        *parameter,
        std::make_unique<Callback>([this, bucket = buckets_.size()] { OnGradient(bucket); }));
    end += PaddedSize(*parameter);
    ++count;
    if ((end - begin) * flat_.element_size() >= bucket_bytes || end == size) {
      buckets_.push_back({flat_.slice(0, begin, end), std::exchange(count, 0)});
      begin = end;
    }
  }
  next_to_send_ = buckets_.size();
}

GradientReducer::~GradientReducer() {
  for (const torch::Tensor& parameter : parameters_) {
    torch::autograd::impl::set_post_acc_grad_hooks(parameter, nullptr);
  }
}

void GradientReducer::BackwardAndSum(const torch::Tensor& loss) {
  for (Bucket& bucket : buckets_) bucket.awaited = bucket.parameters;
  next_to_send_ = 0;
  loss.backward();
  while (next_to_send_ < buckets_.size()) communicator_.StartSum(buckets_[next_to_send_++].values);
  communicator_.FinishSums();
}

void GradientReducer::OnGradient(size_t bucket) {
  --buckets_[bucket].awaited;
  while (next_to_send_ < buckets_.size() && buckets_[next_to_send_].awaited == 0) {
    communicator_.StartSum(buckets_[next_to_send_++].values);
  }
}

}  // namespace trainmark
