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

    const TensorFile saved = OpenCheckpoint(folder.path() / "latest").value().state.Joined();
    EXPECT_THAT(saved.tensors.at("whole"), TensorEq(torch::ones({3, 2})));
    EXPECT_THAT(saved.tensors.at("table"), TensorEq(torch::tensor({{0, 0}, {1, 1}})));
    EXPECT_EQ(saved.texts.at("text"), "before");
  });
}

}  // namespace
}  // namespace trainmark
