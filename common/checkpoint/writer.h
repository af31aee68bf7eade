// Saves checkpoints in the background while training continues.
//
//   writer.Start(position, retention);
//   ...  // Training may change the state.
//   TM_RETURN_IF_ERROR(writer.Finish());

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
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

// Saves checkpoints of one State, one at a time, and removes old checkpoints after each save. All
// ranks must start the same saves. The destructor waits for a save that is in progress.
class CheckpointWriter {
 public:
  // `side` must come from Communicator::ForAnotherThread, and is in use from Start until Finish.
  // `state`, `side` and `journal` must outlive the writer.
  CheckpointWriter(const State& state, Path parent, Communicator& side, Journal& journal)
      : state_(state), parent_(std::move(parent)), side_(side), journal_(journal) {}

  // Copies this rank's part of the state to the host, and writes the copy on another thread. The
  // host memory is reused by later saves. Finish must have been called for the previous save.
  void Start(const Position& position, const Retention& retention);
  bool started() const { return writing_.valid(); }
  // Whether Finish would have to wait.
  bool busy() const;
  // Waits for the save that was started. All ranks get the same status.
  absl::Status Finish() { return writing_.get(); }

  // Saves on this thread, without first copying the state.
  absl::Status SaveNow(const Position& position, const Retention& retention);

  // Applies `retention` to the folder, on rank 0. A failure loses no data, so it is only a warning.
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
  // Declared last, so that its destructor waits before the other members are destroyed.
  std::future<absl::Status> writing_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_WRITER_H_
