// Replicated data parallelism: all-reduces gradients in buckets while backward runs, like PyTorch's
// DistributedDataParallel.

#ifndef TRAINMARK_COMMON_PARALLEL_GRADIENT_REDUCER_H_
#define TRAINMARK_COMMON_PARALLEL_GRADIENT_REDUCER_H_

#include <cstdint>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"

namespace trainmark {

// Owns the gradients of replicated fp32 parameters, and sums them over the ranks.
//
// Each gradient is a view into one flat buffer. The buffer is cut into fixed buckets, last
// parameter first, and a bucket is sent once backward has filled it and all before it. So every
// rank sends the same buckets in the same order, and a parameter that got no gradient adds zero.
//
//   reducer.Zero();
//   first_half.backward();
//   reducer.BackwardAndSum(second_half);
class GradientReducer {
 public:
  static constexpr int64_t kDefaultBucketBytes = int64_t{25} << 20;

  GradientReducer(std::vector<torch::Tensor> parameters, Communicator& communicator,
                  int64_t bucket_bytes = kDefaultBucketBytes);
  GradientReducer(const GradientReducer&) = delete;
  GradientReducer& operator=(const GradientReducer&) = delete;
  ~GradientReducer();

  // Resets the gradients to undefined. The next gradient of each parameter is then copied into the
  // buffer, which saves zeroing the buffer and reading it back. A backward function can save the
  // copy too, with NewGradientFor (common/device/gradient_place.h).
  void Zero();

  // Adds the gradients of `loss` to the accumulated gradients, and sums the result over the ranks.
  // Backward must deliver each parameter's gradient only once, and a second delivery throws. So do
  // not nest a call of backward(); to recompute activations, use WithActivationCheckpointing.
  void BackwardAndSum(const torch::Tensor& loss);

  // Sums the accumulated gradients over the ranks, without overlapping that with a backward pass.
  void Sum();

  const std::vector<torch::Tensor>& parameters() const { return parameters_; }
  const torch::Tensor& flat() const { return flat_; }

 private:
  struct Bucket {
    torch::Tensor values;
    int parameters = 0;
    size_t first_parameter = 0;
    int awaited = 0;
  };

  class Hook;

  torch::Tensor Claim(size_t parameter);
  void OnGradient(size_t parameter, size_t bucket);
  void Send(const Bucket& bucket);
  void SendRestAndWait();

  std::vector<torch::Tensor> parameters_;
  Communicator& communicator_;
  torch::Tensor flat_;
  std::vector<torch::Tensor> views_;  // Each parameter's view into `flat_`.
  // Whether each view has been given to a backward function in this step.
  std::vector<bool> claimed_;
  // Whether each parameter's gradient has arrived in this backward pass. Empty outside
  // BackwardAndSum.
  std::vector<bool> arrived_;
  std::vector<Bucket> buckets_;
  std::vector<PendingCollective> sums_;
  size_t next_to_send_ = 0;  // Past the end, except during BackwardAndSum.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_GRADIENT_REDUCER_H_
