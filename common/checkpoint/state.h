// The tensors that a checkpoint saves and restores, like a state_dict in PyTorch.
//
//   State state;
//   state.Add(model);
//   state.Add("table", local_rows, State::Rows{.first = first_row, .total = total_rows});

#ifndef TRAINMARK_COMMON_CHECKPOINT_STATE_H_
#define TRAINMARK_COMMON_CHECKPOINT_STATE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/parallel/parameter_set.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// Converts the name that a file gives a tensor to the model's name for it.
using Renaming = std::function<std::string(std::string_view)>;

class StoredState;

struct LoadRules {
  Renaming rename = {};  // May be null.
  // The prefixes of the tensors whose shapes depend on the classes. Training does not load these if
  // the file's are missing or do not fit.
  std::vector<std::string> head = {};
  bool always_new_head = false;  // If true, training never loads them.
  // Adds, removes or splits stored tensors, after they have been renamed. May be null.
  std::function<void(StoredState&)> adjust = {};
};

// Named references to the live tensors and strings of a run. Saving reads them, and restoring
// overwrites them in place. The names do not depend on the number of ranks.
class State {
 public:
  // Says that this rank holds rows [first, first + value.size(0)) of a tensor with `total` rows,
  // which is sharded among the ranks in rank order.
  struct Rows {
    int64_t first;
    int64_t total;
    bool is_repeat = false;  // Whether a lower rank holds the same rows, and saves them.
  };
  // Returns nullopt for a replicated parameter.
  static std::optional<Rows> RowsOf(const Parameter& parameter);

  struct Entry {
    bool IsSavedBy(int rank) const { return rows ? !rows->is_repeat : rank == 0; }

    torch::Tensor value;
    std::optional<Rows> rows;  // If unset, the tensor is replicated and rank 0's copy is saved.
  };

  void Add(const std::string& name, const torch::Tensor& value, std::optional<Rows> rows = {});
  // Adds the module's parameters and buffers, under the names that PyTorch gives them.
  void Add(const torch::nn::Module& module);
  // Adds the parameters, which may be sharded.
  void Add(const ParameterSet& parameters);
  // Adds the tensors and strings of `part`, with `prefix` before each name.
  void Add(std::string_view prefix, const State& part);
  // Adds a string that belongs with the weights, such as class names. `text` must outlive the
  // state.
  void AddText(const std::string& name, std::string& text) { texts_[name] = &text; }
  // Tells LoadWeights how files from other programs differ from this state.
  void SetLoadRules(LoadRules rules) { load_rules_ = std::move(rules); }

  // Whether any tensor is sharded among the ranks.
  bool is_sharded() const;
  // The size of all tensors, counting the rows of a sharded tensor on every rank.
  int64_t TotalBytes() const;

  const LoadRules& load_rules() const { return load_rules_; }
  const std::map<std::string, Entry>& tensors() const { return tensors_; }
  const std::map<std::string, std::string*>& texts() const { return texts_; }

 private:
  std::map<std::string, Entry> tensors_;
  std::map<std::string, std::string*> texts_;
  LoadRules load_rules_;
};

// The prefix of the model's weights within a checkpoint.
inline constexpr std::string_view kModelPrefix = "model/";

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_STATE_H_
