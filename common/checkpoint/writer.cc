#include "common/checkpoint/writer.h"

#include <chrono>

#include "absl/log/absl_check.h"
#include "common/base/exceptions.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"

namespace trainmark {

void CheckpointWriter::Start(const Position& position, const Retention& retention) {
  ABSL_CHECK(!started());
  Copy();
  writing_ = std::async(std::launch::async,
                        [this, position, retention] { return Save(copy_, position, retention); });
}

bool CheckpointWriter::busy() const {
  return started() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

absl::Status CheckpointWriter::SaveNow(const Position& position, const Retention& retention) {
  ABSL_CHECK(!started());
  return Save(state_, position, retention);
}

void CheckpointWriter::Tidy(const Retention& retention) {
  if (!side_.is_leader()) return;
  const absl::Status status = TidyCheckpoints(parent_, retention);
  if (!status.ok()) journal_.Say(absl::StrCat("warning: ", status.message()));
}

void CheckpointWriter::Copy() {
  for (const auto& [name, entry] : state_.tensors()) {
    if (!entry.IsSavedBy(side_.shard().rank)) continue;
    if (!copy_.tensors().contains(name)) {
      copy_.Add(name, torch::empty(entry.value.sizes(), entry.value.dtype()), entry.rows);
    }
    copy_.tensors().at(name).value.copy_(entry.value);
  }
  for (const auto& [name, text] : state_.texts()) copy_.AddText(name, copied_texts_[name] = *text);
}

absl::Status CheckpointWriter::Save(const State& state, const Position& position,
                                    const Retention& retention) {
  const absl::Status status = CatchExceptions([&] {
    TM_RETURN_IF_ERROR(SaveCheckpoint(state, position, parent_, side_));
    Tidy(retention);
    return absl::OkStatus();
  });
  return At(absl::StrCat("step ", position.step(), " was not saved"), status);
}

}  // namespace trainmark
