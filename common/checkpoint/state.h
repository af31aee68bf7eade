#ifndef TRAINMARK_COMMON_CHECKPOINT_STATE_H_
#define TRAINMARK_COMMON_CHECKPOINT_STATE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// The live tensors and text that make up a run, by name. Saving reads them and restoring writes
// them in place. Names do not depend on the number of ranks.
class State {
 public:
  // Rows [first, first + value.size(0)) of a tensor that is divided among the ranks, in rank order.
  struct Rows {
    int64_t first;
    int64_t total;
  };
  struct Entry {
    torch::Tensor value;
    std::optional<Rows> rows;  // Without it the tensor is whole, and the leader's copy counts.
  };

  void Add(const std::string& name, const torch::Tensor& value, std::optional<Rows> rows = {});
  // Its parameters and buffers, under the names that PyTorch gives them.
  void Add(const torch::nn::Module& module);
  // Everything in `part`, with `prefix` before each name.
  void Add(std::string_view prefix, const State& part);
  // Text that belongs with the weights, such as class names. It must outlive the state.
  void AddText(const std::string& name, std::string& text) { texts_[name] = &text; }
  // Lets LoadWeights take the tensor `name` from a file that calls it `alias`.
  void AddAlias(const std::string& alias, const std::string& name) { aliases_[alias] = name; }

  // Whether a tensor is divided among the ranks.
  bool is_sharded() const;
  // Of all tensors, over all ranks.
  int64_t TotalBytes() const;

  const std::map<std::string, std::string>& aliases() const { return aliases_; }
  const std::map<std::string, Entry>& tensors() const { return tensors_; }
  const std::map<std::string, std::string*>& texts() const { return texts_; }

 private:
  std::map<std::string, Entry> tensors_;
  std::map<std::string, std::string*> texts_;
  std::map<std::string, std::string> aliases_;
};

// What a checkpoint puts before the names of the model's weights.
inline constexpr std::string_view kModelPrefix = "model/";

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_STATE_H_
