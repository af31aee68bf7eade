#include "workloads/dlrm/data/order.h"

namespace trainmark::dlrm {
namespace {

class BatchShuffler final : public Sampler {
 public:
  BatchShuffler(int64_t size, uint64_t seed, int64_t batch_size)
      : Sampler(size), batches_(size / batch_size, seed), batch_size_(batch_size) {}

  int64_t SampleAt(int64_t epoch, int64_t position) const override {
    const int64_t batch = position / batch_size_;
    if (batch >= batches_.size()) return position;
    return batches_.SampleAt(epoch, batch) * batch_size_ + position % batch_size_;
  }

 private:
  RandomSampler batches_;
  int64_t batch_size_;
};

}  // namespace

std::shared_ptr<const Sampler> CreateSampler(Order order, int64_t size, uint64_t seed,
                                             int64_t batch_size) {
  if (order == Order::kRows) return std::make_shared<RandomSampler>(size, seed);
  if (order == Order::kBatches) return std::make_shared<BatchShuffler>(size, seed, batch_size);

  return std::make_shared<SequentialSampler>(size);
}

}  // namespace trainmark::dlrm
