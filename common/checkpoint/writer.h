#ifndef TRAINMARK_COMMON_CHECKPOINT_WRITER_H_
#define TRAINMARK_COMMON_CHECKPOINT_WRITER_H_

#include <future>
#include <map>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/collection.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/distributed/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

// Saves checkpoints of one State, one at a time, and tidies their folder after each. All ranks
// start the same saves. Destruction waits for one that has begun.
class CheckpointWriter {
 public:
  // `side` is from ForAnotherThread, and is in use from Start until Finish. What is referred to
  // must outlive the writer.
  CheckpointWriter(const State& state, Path parent, Communicator& side, Journal& journal)
      : state_(state), parent_(std::move(parent)), side_(side), journal_(journal) {}

  // Copies this rank's part of the state to the host, and writes the copy on another thread. The
  // copy's memory is kept for the next. The save before must have been finished.
  void Start(const Position& position, const Retention& retention);
  bool started() const { return writing_.valid(); }
  // Whether Finish would have to wait.
  bool busy() const;
  // Returns the same on all ranks.
  absl::Status Finish() { return writing_.get(); }

  // Writes the state itself, on this thread.
  absl::Status SaveNow(const Position& position, const Retention& retention);

  // A failure only draws a warning, since it loses nothing.
  void Tidy(const Retention& retention);

 private:
  void Copy();
  absl::Status Save(const State& state, const Position& position, const Retention& retention);

  const State& state_;
  const Path parent_;
  Communicator& side_;
  Journal& journal_;
  State copy_;
  std::map<std::string, std::string> copied_texts_;
  std::future<absl::Status> writing_;  // Last, so that it ends first.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_WRITER_H_
