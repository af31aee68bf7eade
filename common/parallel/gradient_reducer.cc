#include "common/parallel/gradient_reducer.h"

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
  int64_t size = 0;
  for (const torch::Tensor& parameter : parameters_) size += PaddedSize(parameter);
  flat_ =
      torch::zeros(size, parameters_.empty() ? torch::TensorOptions() : parameters_[0].options());

  int64_t begin = 0;
  int64_t end = 0;
  int count = 0;
  views_.resize(parameters_.size());
  for (size_t i = parameters_.size(); i-- > 0;) {
    const torch::Tensor& parameter = parameters_[i];
    ABSL_CHECK(parameter.is_non_overlapping_and_dense());
    parameter.mutable_grad() = views_[i] =
        flat_.as_strided(parameter.sizes(), parameter.strides(), end);
    torch::autograd::impl::set_post_acc_grad_hooks(
        parameter,
        std::make_unique<Callback>([this, i, bucket = buckets_.size()] { OnGradient(i, bucket); }));
    end += PaddedSize(parameter);
    ++count;
    if ((end - begin) * flat_.element_size() >= bucket_bytes || end == size) {
      buckets_.push_back({flat_.slice(0, begin, end), std::exchange(count, 0), i});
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

void GradientReducer::Zero() {
  for (const torch::Tensor& parameter : parameters_) parameter.mutable_grad().reset();
}

void GradientReducer::BackwardAndSum(const torch::Tensor& loss) {
  for (Bucket& bucket : buckets_) bucket.awaited = bucket.parameters;
  arrived_.assign(parameters_.size(), false);
  next_to_send_ = 0;
  loss.backward();
  arrived_.clear();
  SendRestAndWait();
}

void GradientReducer::Sum() {
  next_to_send_ = 0;
  SendRestAndWait();
}

void GradientReducer::SendRestAndWait() {
  while (next_to_send_ < buckets_.size()) Send(buckets_[next_to_send_++]);
  communicator_.Wait(std::exchange(sums_, {}));
}

void GradientReducer::OnGradient(size_t parameter, size_t bucket) {
  torch::Tensor& gradient = parameters_[parameter].mutable_grad();
  if (gradient.defined() && !gradient.is_same(views_[parameter]))
    gradient = views_[parameter].copy_(gradient);
  if (arrived_.empty()) return;  // This backward pass only accumulates gradients.
  // The first gradient may have completed a bucket, which would then be summed without the second
  // gradient.
  TORCH_CHECK(!arrived_[parameter],
              "a parameter got two gradients in one backward pass; recompute with "
              "WithActivationCheckpointing, and not with a nested backward");
  arrived_[parameter] = true;
  --buckets_[bucket].awaited;
  while (next_to_send_ < buckets_.size() && buckets_[next_to_send_].awaited == 0)
    Send(buckets_[next_to_send_++]);
}

void GradientReducer::Send(const Bucket& bucket) {
  for (size_t i = bucket.first_parameter; i < bucket.first_parameter + bucket.parameters; ++i) {
    if (!parameters_[i].grad().defined()) parameters_[i].mutable_grad() = views_[i].zero_();
  }
  sums_.push_back(communicator_.StartSum(bucket.values));
}

}  // namespace trainmark
