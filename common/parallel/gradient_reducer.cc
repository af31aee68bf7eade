#include "common/parallel/gradient_reducer.h"

#include <memory>
#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/device/gradient_place.h"
#include "torch/csrc/autograd/variable.h"

namespace trainmark {
namespace {

// Matrix products write straight into the buffer, and cuBLAS may assume an alignment of 256 bytes.
int64_t PaddedSize(const torch::Tensor& parameter) { return RoundUp(parameter.numel(), 64); }

// A copy of fewer elements takes about as long as its launch. Such gradients wait for the rest of
// their bucket, and are copied together.
constexpr int64_t kSmallGradient = 1 << 20;

// Views a dense tensor's elements in the order of memory.
torch::Tensor Elements(const torch::Tensor& dense) {
  return dense.as_strided({dense.numel()}, {1});
}

}  // namespace

class GradientReducer::Hook final : public GradientPlace {
 public:
  Hook(GradientReducer& reducer, size_t parameter, size_t bucket)
      : reducer_(reducer), parameter_(parameter), bucket_(bucket) {}

  void operator()(const torch::Tensor& /*parameter*/) override {
    reducer_.OnGradient(parameter_, bucket_);
  }
  torch::Tensor Claim() override { return reducer_.Claim(parameter_); }

 private:
  GradientReducer& reducer_;
  const size_t parameter_;
  const size_t bucket_;
};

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
  claimed_.resize(parameters_.size());
  for (size_t i = parameters_.size(); i-- > 0;) {
    const torch::Tensor& parameter = parameters_[i];
    ABSL_CHECK(parameter.is_non_overlapping_and_dense());
    parameter.mutable_grad() = views_[i] =
        flat_.as_strided(parameter.sizes(), parameter.strides(), end);
    torch::autograd::impl::set_post_acc_grad_hooks(
        parameter, std::make_unique<Hook>(*this, i, buckets_.size()));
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
  claimed_.assign(parameters_.size(), false);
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

// Autograd keeps a gradient without copying it only if nothing else refers to that tensor, so this
// returns another tensor for the same memory.
torch::Tensor GradientReducer::Claim(size_t parameter) {
  if (claimed_[parameter] || parameters_[parameter].grad().defined()) return {};
  claimed_[parameter] = true;
  return views_[parameter].detach();
}

void GradientReducer::OnGradient(size_t parameter, size_t bucket) {
  torch::Tensor& gradient = parameters_[parameter].mutable_grad();
  const torch::Tensor& view = views_[parameter];
  if (gradient.defined() && gradient.is_alias_of(view)) {
    gradient = view;
  } else if (gradient.defined() && (arrived_.empty() || view.numel() >= kSmallGradient)) {
    gradient = view.copy_(gradient);
  }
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
  std::vector<torch::Tensor> sources, targets;
  for (size_t i = bucket.first_parameter; i < bucket.first_parameter + bucket.parameters; ++i) {
    const torch::Tensor gradient = std::exchange(parameters_[i].mutable_grad(), views_[i]);
    if (!gradient.defined()) {
      views_[i].zero_();
    } else if (!gradient.is_same(views_[i])) {
      // Autograd gives a gradient the layout of its parameter.
      sources.push_back(Elements(gradient));
      targets.push_back(Elements(views_[i]));
    }
  }
  if (!sources.empty()) torch::_foreach_copy_(targets, sources);
  sums_.push_back(communicator_.StartSum(bucket.values));
}

}  // namespace trainmark
