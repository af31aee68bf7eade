#include "common/checkpoint/checkpoint.h"

#include <sstream>
#include <string>

#include "absl/strings/str_replace.h"
#include "common/checkpoint/manifest_text.h"
#include "common/checkpoint/shard_checksums.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/weights.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"
#include "common/testing/ranks.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// A whole tensor, and this rank's rows of a table. All values are multiples of `factor`.
State Example(Shard shard, float factor) {
  constexpr int64_t kRows = 7;
  const int64_t first = kRows * shard.rank / shard.world_size;
  const int64_t end = kRows * (shard.rank + 1) / shard.world_size;
  State state;
  state.Add("whole", factor * torch::arange(6).view({2, 3}).t());
  state.Add("table", factor * torch::arange(2 * first, 2 * end).view({-1, 2}), {{first, kRows}});
  return state;
}

class CheckpointTest : public testing::Test {
 protected:
  void Save(int64_t step, int ranks = 1) {
    OnRanks(ranks, [&](Communicator& communicator) {
      Position position;
      position.set_step(step);
      EXPECT_THAT(SaveCheckpoint(Example(communicator.shard(), step), position, folder_.path(),
                                 communicator),
                  IsOk());
    });
  }

  void Replace(const Path& file, std::string_view from, std::string_view to) {
    folder_.Write(file, absl::StrReplaceAll(*ReadFile(folder_.path() / file), {{from, to}}));
  }

  auto OpenNewest() { return OpenNewestCheckpoint(folder_.path(), journal_, alone_); }

  Communicator alone_;

  TemporaryFolder folder_;
  std::ostringstream console_;
  Journal journal_{&console_};
};

TEST_F(CheckpointTest, LoadsUnderAnotherNumberOfRanks) {
  Save(5, /*ranks=*/3);
  OnRanks(2, [&](Communicator& communicator) {
    const State state = Example(communicator.shard(), 0);
    ASSERT_THAT(OpenNewest().value()->state.Restore(state), IsOk());
    const State expected = Example(communicator.shard(), 5);
    for (const auto& [name, entry] : expected.tensors()) {
      EXPECT_THAT(state.tensors().at(name).value, TensorEq(entry.value));
    }
    Communicator alone;
    EXPECT_EQ(DigestWeights(state, communicator), DigestWeights(Example({}, 5), alone));
    EXPECT_NE(DigestWeights(state, communicator), DigestWeights(Example({}, 6), alone));
  });
}

TEST_F(CheckpointTest, SlicesArePlacedByTheirOffsetsAndRepeatsAreSavedOnce) {
  // Ranks 0 and 1 hold the rows in the opposite order, and ranks 2 and 3 repeat them.
  OnRanks(4, [&](Communicator& communicator) {
    const int rank = communicator.shard().rank;
    const int64_t first = rank % 2 == 0 ? 2 : 0;
    State state;
    state.Add("table", torch::arange(first, first + 2), {{first, 4, /*is_repeat=*/rank >= 2}});
    ASSERT_THAT(SaveCheckpoint(state, Position(), folder_.path(), communicator), IsOk());
    EXPECT_THAT(OpenNewest().value()->state.Joined().tensors.at("table"),
                TensorEq(torch::arange(4)));
  });
  EXPECT_FALSE(Exists(folder_.path() / "step-00000000/shard-00002.safetensors"));
}

TEST_F(CheckpointTest, SlicesThatLeaveAGapAreDamage) {
  OnRanks(2, [&](Communicator& communicator) {
    State state;
    state.Add("table", torch::ones(2), {{3 * communicator.shard().rank, 5}});
    ASSERT_THAT(SaveCheckpoint(state, Position(), folder_.path(), communicator), IsOk());
  });
  EXPECT_THAT(OpenNewest(), IsBadInputNaming("every checkpoint"));
  EXPECT_THAT(console_.str(), testing::HasSubstr("the slices of table do not make up its 5 rows"));
}

TEST_F(CheckpointTest, EachChunkIsVerifiedByOneRankAndAllRanksHearOfDamage) {
  OnRanks(1, [&](Communicator& communicator) {
    State state;
    state.Add("large", torch::zeros(5 * kChecksumChunkBytes / 2, torch::kByte));
    ASSERT_THAT(SaveCheckpoint(state, Position(), folder_.path(), communicator), IsOk());
  });
  const Path saved = folder_.path() / "step-00000000";
  const Manifest manifest = *ParseManifest(*ReadFile(saved / "manifest.textproto"));
  const auto set_byte = [&](int chunk, char value) {
    ASSERT_THAT(File::OpenForUpdating(saved / "shard-00000.safetensors")
                    ->WriteAt(chunk * kChecksumChunkBytes + 1000, {&value, 1}),
                IsOk());
  };
  for (int chunk = 0; chunk < 3; ++chunk) {
    set_byte(chunk, 1);
    for (int rank = 0; rank < 3; ++rank) {
      EXPECT_EQ(VerifyShare(manifest, saved, {rank, 3}).ok(), rank != chunk);
    }
    OnRanks(2, [&](Communicator& communicator) {
      EXPECT_TRUE(absl::IsDataLoss(OpenCheckpoint(saved, communicator).status()));
    });
    set_byte(chunk, 0);
  }
}

TEST_F(CheckpointTest, ADamagedOneIsPassedOverAloud) {
  Save(9);
  Save(10);
  Save(11);
  EXPECT_EQ(OpenNewest().value()->position.step(), 11);
  Replace("step-00000011/shard-00000.safetensors", "whole", "whale");
  folder_.Write("step-00000010/manifest.textproto", "");
  EXPECT_EQ(OpenNewest().value()->position.step(), 9);
  EXPECT_THAT(console_.str(), testing::HasSubstr("step-00000011 is damaged"));
  EXPECT_THAT(console_.str(), testing::HasSubstr("step-00000010 is damaged"));
  ASSERT_THAT(RemoveRecursively(folder_.path() / "step-00000009/shard-00000.safetensors"), IsOk());
  EXPECT_THAT(OpenNewest(), IsBadInputNaming("every checkpoint"));
}

TEST_F(CheckpointTest, NoFlippedBitOrCutInAManifestGoesUnnoticed) {
  Save(1, /*ranks=*/2);
  const Path file = folder_.path() / "step-00000001/manifest.textproto";
  const std::string whole = *ReadFile(file);
  const auto noticed = [&](const std::string& text) {
    EXPECT_THAT(File::Create(file)->Append(text), IsOk());
    return absl::IsDataLoss(OpenCheckpoint(file.parent_path(), alone_).status());
  };
  for (size_t i = whole.find('\n'); i < whole.size(); ++i) {
    EXPECT_TRUE(noticed(whole.substr(0, i))) << i;
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = whole;
      flipped[i] ^= 1 << bit;
      EXPECT_TRUE(noticed(flipped)) << flipped;
    }
  }
  EXPECT_FALSE(noticed(whole));
}

TEST_F(CheckpointTest, AnUnfinishedOneDoesNotCount) {
  folder_.Write(".partial/shard-00000.safetensors", "cut off");
  EXPECT_FALSE(OpenNewest().value().has_value());
  Save(1);
  EXPECT_FALSE(Exists(folder_.path() / ".partial"));
}

TEST_F(CheckpointTest, ANewerFormatIsRefusedAndNotPassedOver) {
  Save(1);
  Save(2);
  folder_.Write("step-00000002/manifest.textproto", "format_version: 3 novelty: 1");
  EXPECT_THAT(OpenNewest(), IsBadInputNaming("format version 3", "newer"));
}

TEST_F(CheckpointTest, WhatDoesNotFitIsListedAndNothingChanges) {
  Save(1);
  State state;
  state.Add("whole", torch::zeros({3, 3}));
  state.Add("other", torch::zeros(1));
  EXPECT_THAT(OpenNewest().value()->state.Restore(state),
              IsBadInputNaming("1 missing: other", "1 extra: table", "whole is [3,2] for [3,3]"));
  EXPECT_THAT(state.tensors().at("whole").value, TensorEq(torch::zeros({3, 3})));
}

}  // namespace
}  // namespace trainmark
