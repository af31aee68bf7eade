#ifndef TRAINMARK_COMMON_CHECKPOINT_STORED_STATE_H_
#define TRAINMARK_COMMON_CHECKPOINT_STORED_STATE_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/tensor_file.h"
#include "torch/types.h"

namespace trainmark {

// A State as it lies in one or more files.
class StoredState {
 public:
  // A tensor that is in several files is their rows, joined in the order of adding.
  void Add(const TensorFile& file);

  // Does nothing unless it has the tensor `from` and lacks `to`.
  void Rename(const std::string& from, const std::string& to);

  // What has names that start with `prefix`, without it.
  StoredState Below(std::string_view prefix) const;

  // Copies into `state`, converting types. If the two differ in names or shapes, it lists what is
  // missing, extra and mis-shaped, and changes nothing. Text that was not stored is left as it is.
  absl::Status Restore(const State& state) const;

  // With every tensor whole.
  TensorFile Joined() const;

  bool contains(const std::string& name) const { return pieces_.contains(name); }
  const std::map<std::string, std::string>& texts() const { return texts_; }

 private:
  std::map<std::string, std::vector<torch::Tensor>> pieces_;
  std::map<std::string, std::string> texts_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_STORED_STATE_H_
