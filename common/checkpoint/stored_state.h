// Tensors read from a checkpoint or a weights file, ready to be copied into a State.

#ifndef TRAINMARK_COMMON_CHECKPOINT_STORED_STATE_H_
#define TRAINMARK_COMMON_CHECKPOINT_STORED_STATE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/tensor_file.h"
#include "torch/types.h"

namespace trainmark {

// The saved form of a State, read from one or more files. It can be restored under any number of
// ranks.
class StoredState {
 public:
  // Adds a file's contents. A tensor that appears in several files is their concatenation along the
  // first dimension, in the order in which the files were added.
  void Add(const TensorFile& file);

  // Renames each tensor, unless its new name is taken.
  void Rename(const Renaming& rename);
  void SetText(const std::string& name, const std::string& text) { texts_[name] = text; }
  void Remove(const std::string& name) { pieces_.erase(name); }

  // Consecutive rows of a tensor, under a name of their own.
  struct Part {
    std::string name;
    int64_t rows;
  };

  // Replaces a tensor by its parts, without copying. Does nothing unless there is such a tensor
  // with as many rows as the parts together, and their names are free.
  void Split(const std::string& name, std::span<const Part> parts);

  // Returns an fp32 copy of a tensor, which must exist.
  torch::Tensor ReadAsFloat(const std::string& name) const;

  // Returns the tensors and strings whose names start with `prefix`, with the prefix removed.
  StoredState UnderPrefix(std::string_view prefix) const;

  // If the names or shapes of the tensors differ from those of `state`, returns an error that lists
  // the missing, extra and mis-shaped ones.
  absl::Status CheckFits(const State& state) const;

  // Copies the stored values into `state`, converting dtypes, unless CheckFits fails. A string that
  // was not stored keeps its value.
  absl::Status Restore(const State& state) const;

  // Returns the contents with the pieces of each tensor concatenated.
  TensorFile Joined() const;

  // Writes Joined() as a safetensors file, atomically and with one piece in memory at a time.
  absl::Status Write(const Path& path) const;

  std::vector<std::string> Names() const;
  // Returns nullopt if there is no such tensor.
  std::optional<std::vector<int64_t>> ShapeOf(const std::string& name) const;
  bool contains(const std::string& name) const { return pieces_.contains(name); }
  const std::map<std::string, std::string>& texts() const { return texts_; }

  // Consecutive rows of a tensor.
  struct Piece {
    torch::Tensor rows;
    bool is_mapped;  // As in TensorFile.
  };

 private:
  std::map<std::string, std::vector<Piece>> pieces_;
  std::map<std::string, std::string> texts_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_STORED_STATE_H_
