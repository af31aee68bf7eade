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
  places_.resize(parameters_.size());
  for (size_t i = parameters_.size(); i-- > 0;) {
    const torch::Tensor& parameter = parameters_[i];
    ABSL_CHECK(parameter.is_non_overlapping_and_dense());
    parameter.mutable_grad() = places_[i] =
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
  next_to_send_ = 0;
  loss.backward();
  while (next_to_send_ < buckets_.size()) Send(buckets_[next_to_send_++]);
  communicator_.FinishSums();
}

void GradientReducer::OnGradient(size_t parameter, size_t bucket) {
  torch::Tensor& gradient = parameters_[parameter].mutable_grad();
  if (gradient.defined() && !gradient.is_same(places_[parameter]))
    gradient = places_[parameter].copy_(gradient);
  --buckets_[bucket].awaited;
  while (next_to_send_ < buckets_.size() && buckets_[next_to_send_].awaited == 0)
    Send(buckets_[next_to_send_++]);
}

void GradientReducer::Send(const Bucket& bucket) {
  for (size_t i = bucket.first_parameter; i < bucket.first_parameter + bucket.parameters; ++i) {
    if (!parameters_[i].grad().defined()) parameters_[i].mutable_grad() = places_[i].zero_();
  }
  communicator_.StartSum(bucket.values);
}

}  // namespace trainmark
