#include "common/checkpoint/writer.h"

#include "common/checkpoint/checkpoint.h"
#include "common/testing/ranks.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "common/testing/tensor_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(CheckpointWriterTest, WritesTheStateAsItWasWhileTrainingGoesOn) {
  const TemporaryFolder folder;
  OnRanks(2, [&](Communicator& communicator) {
    const torch::Tensor whole = torch::ones({2, 3}).t();
    const torch::Tensor rows = torch::full({1, 2}, communicator.shard().rank);
    std::string text = "before";
    State state;
    state.Add("whole", whole);
    state.Add("table", rows, {{communicator.shard().rank, 2}});
    state.AddText("text", text);
    const std::unique_ptr<Communicator> side = communicator.ForAnotherThread("side");
    Journal journal(nullptr);
    CheckpointWriter writer(state, folder.path(), *side, journal);

    // No write can end before rank 1 has started its own.
    if (!communicator.is_leader()) communicator.Barrier();
    writer.Start(Position(), {.links = {{"latest", 0}}});
    whole.zero_();
    rows.fill_(7);
    text = "after";
    if (communicator.is_leader()) {
      EXPECT_TRUE(writer.busy());
      communicator.Barrier();
    }
    ASSERT_THAT(writer.Finish(), IsOk());
    communicator.Barrier();

    const TensorFile saved = OpenCheckpoint(folder.path() / "latest", *side).value().state.Joined();
    EXPECT_THAT(saved.tensors.at("whole"), TensorEq(torch::ones({3, 2})));
    EXPECT_THAT(saved.tensors.at("table"), TensorEq(torch::tensor({{0, 0}, {1, 1}})));
    EXPECT_EQ(saved.texts.at("text"), "before");
  });
}

// Saves one step while its tensors change, and leaves early or finds its way blocked at some steps.
// Returns whether the step should be on the disk.
bool SaveUnderStress(int step, const Path& parent, Communicator& communicator, Communicator& side) {
  const torch::Tensor rows = torch::full({500, 20}, step);
  State state;
  state.Add("table", rows,
            {{500 * communicator.shard().rank, 500 * communicator.shard().world_size}});
  const bool blocked = step % 5 == 3;
  Journal journal(nullptr);
  CheckpointWriter writer(state, blocked ? parent / "file/below" : parent, side, journal);
  Position position;
  position.set_step(step);
  writer.Start(position, {.links = {{kLatestLink, step}}, .keep_latest = 2});
  for (int i = 0; i < step % 4; ++i) communicator.Sum(rows.add_(1));
  if (step % 3 != 0) EXPECT_EQ(writer.Finish().ok(), !blocked) << step;
  return !blocked;
}

TEST(CheckpointWriterTest, TheLatestIsWholeAfterAnyMixOfFailuresAndEarlyEnds) {
  const TemporaryFolder folder;
  folder.Write("file", "");
  OnRanks(4, [&](Communicator& communicator) {
    const std::unique_ptr<Communicator> side = communicator.ForAnotherThread("side");
    int latest = 0;
    for (int step = 1; step <= 30; ++step) {
      if (SaveUnderStress(step, folder.path(), communicator, *side)) latest = step;
      communicator.Barrier();
      const Checkpoint saved = OpenCheckpoint(folder.path() / kLatestLink, *side).value();
      EXPECT_THAT(saved.state.Joined().tensors.at("table"),
                  TensorEq(torch::full({2000, 20}, latest)));
      EXPECT_EQ(ListCheckpoints(folder.path()).value().size(), std::min(step, 2));
      communicator.Barrier();
    }
  });
}

}  // namespace
}  // namespace trainmark
