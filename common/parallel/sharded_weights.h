// Sharded data parallelism, like ZeRO or PyTorch's FSDP: the rows of a model's large matrices are
// divided among the ranks, and with them their gradients and optimizer state.
//
// A model is a sequence of blocks. It creates its large layers here, and runs each block through
// RunBlock. The same code then serves every Sharding::Mode.
//
//   ShardedWeights weights(model, device, context.weight_layout);
//   for (int i = 0; i < depth; ++i) {
//     layers.push_back(weights.Add(absl::StrCat("layers.", i, ".weight"), width, width, i));
//   }
//   weights.Allocate();
//   AdamW optimizer({}, weights.Parameters());
//   ...
//   for (int i = 0; i < depth; ++i) {
//     x = weights.RunBlock(i, [&]() -> Tensors { return {layers[i](x).relu()}; })[0];
//   }
//
// The model's other parameters, such as biases and the gains of norms, stay replicated.

#ifndef TRAINMARK_COMMON_PARALLEL_SHARDED_WEIGHTS_H_
#define TRAINMARK_COMMON_PARALLEL_SHARDED_WEIGHTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/device/fast_path.h"
#include "common/nn/linear.h"
#include "common/parallel/gradient_scatterer.h"
#include "common/parallel/parameter_set.h"
#include "common/parallel/sharded_matrix.h"
#include "common/parallel/sharding.pb.h"
#include "common/parallel/sharding_groups.h"
#include "common/parallel/weight_gatherer.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// How ShardedWeights holds its matrices. The default is plain fp32 parameters.
struct WeightLayout {
  Sharding::Mode mode = Sharding::none;  // Never `auto`.
  // Needed unless the mode is `none`. It must outlive the weights.
  const ShardingGroups* groups = nullptr;
  // The type that the matrices are gathered in, which must be autocast's. In the mode `none`, a
  // 16-bit type gives each matrix a rounded copy, which AdamW keeps up to date.
  torch::Dtype type = torch::kFloat;
  bool has_gradients = false;
  // The type that frozen matrices are kept in, which must be autocast's.
  torch::Dtype frozen_type = torch::kFloat;
  // Whether the model should give Fp8Linear to the layers that can stand it.
  bool in_fp8 = false;
};

// Unless the mode is `none`, everything that computes is collective: all ranks must run the same
// blocks equally often, also in evaluation. GatherAll lifts that rule.
class ShardedWeights {
 public:
  // The `block` of a matrix that several blocks use, such as an embedding that is also the head.
  static constexpr int kEveryBlock = -1;

  // `model` must outlive this object.
  ShardedWeights(torch::nn::Module& model, torch::Device device, WeightLayout layout)
      : model_(model), device_(device), layout_(layout) {}

  // Makes all matrices constants, as for the base of an adapter. They then have neither gradients
  // nor fp32 values. Call it before the first Add.
  void Freeze() { frozen_ = true; }

  // Registers this rank's slice of a [rows, columns] matrix as the model's parameter `name`, such
  // as "layers.0.weight", without initialising it. Returns a layer without a bias, which may be
  // used only while `block` runs.
  Linear Add(const std::string& name, int64_t rows, int64_t columns, int block,
             LinearKernel kernel = LibTorchLinear);

  // Allocates the buffers for collectives. Call it once, after the last Add.
  void Allocate();

  // Returns all of the model's parameters with their placements, for an optimizer or a State.
  ParameterSet Parameters() const;

  // Returns `compute()`, which is the forward pass of `block`. Blocks run in order from 0. Each
  // block's matrices are gathered while the block before it computes, in backward too, and its
  // gradients are scattered while backward works on the next. `compute` must return every tensor of
  // its own that later blocks use. To recompute a block, call WithActivationCheckpointing in it.
  Tensors RunBlock(int block, absl::FunctionRef<Tensors()> compute);

  // Collective. Gathers every matrix, and keeps it while the result lives. In that time RunBlock
  // needs no other rank, and may be called only without gradients.
  [[nodiscard]] std::shared_ptr<void> GatherAll();

  // The trainer calls these two around each forward and backward pass, if is_sharded().
  void BeginPass(Pass pass);
  void FinishPass();

  torch::Device device() const { return device_; }
  bool in_fp8() const { return layout_.in_fp8; }
  bool is_sharded() const { return layout_.mode != Sharding::none; }
  // Whether GatherAll needs no more memory than the weights have already.
  bool has_room_for_all() const { return layout_.mode != Sharding::full; }

 private:
  void CreateGatherer(bool share_memory);
  void OnBackwardReaches(int stage);

  torch::nn::Module& model_;
  const torch::Device device_;
  const WeightLayout layout_;
  bool frozen_ = false;
  std::map<std::string, torch::Tensor> rounded_;  // Only in the mode `none`.
  std::vector<Stage> stages_ = std::vector<Stage>(1);
  std::optional<WeightGatherer> gatherer_;
  std::optional<GradientScatterer> scatterer_;
  std::weak_ptr<void> all_gathered_;
  // During a pass, the lowest stage that backward has begun.
  std::optional<int> backward_stage_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_SHARDED_WEIGHTS_H_
