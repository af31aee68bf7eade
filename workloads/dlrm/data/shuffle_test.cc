#include "workloads/dlrm/data/shuffle.h"

#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/checked_file.h"
#include "common/logging/journal.h"
#include "common/samplers/sampler.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kRows = 3000;
constexpr int64_t kShuffled = 2900;
constexpr int64_t kBucketRows = 2 * kRowsInBlock;

class ShuffleTest : public testing::Test {
 protected:
  ShuffleTest() : rows_(kRows) {
    for (int i = 0; i < kRows; ++i) rows_[i].ids.fill(i);
  }

  // If `damaged` is a row number, the block with that row fails its checksum.
  absl::StatusOr<CheckedFile> Shuffle(int64_t damaged = -1) {
    const std::string_view bytes = BytesOf(std::span(rows_));
    std::vector<uint32_t> checksums = BlockChecksums(bytes, kRowsInBlock * sizeof(Row));
    if (damaged >= 0) checksums[damaged / kRowsInBlock] ^= 1;
    const CheckedFile source =
        CheckedFile::Open(folder_.Write("source", bytes), BytesOf(std::span(checksums)),
                          kRowsInBlock * sizeof(Row), "")
            .value();
    return ShuffleRows(source, kShuffled, folder_.path() / "shuffled", journal_, kBucketRows);
  }

  void ExpectTheSamplersOrder(const CheckedFile& file) const {
    const RandomSampler order(kShuffled, 0);
    std::vector<Row> expected(kShuffled);
    for (int i = 0; i < kShuffled; ++i) expected[i] = rows_[order.SampleAt(0, i)];
    EXPECT_TRUE(file.Read(0, file.size()).value() == BytesOf(std::span(expected)));
  }

  std::vector<Row> rows_;
  const TemporaryFolder folder_;
  Journal journal_{nullptr};
};

TEST_F(ShuffleTest, GivesTheSamplersOrderAndLeavesNoScratchFiles) {
  ExpectTheSamplersOrder(Shuffle().value());
  EXPECT_EQ(ListFolder(folder_.path() / "shuffled")->size(), 2);
}

TEST_F(ShuffleTest, GoesOnWithoutReadingAgainWhatItHasDealt) {
  ASSERT_THAT(Shuffle(/*damaged=*/2000).status(), IsBadInputNaming("source is damaged"));
  ExpectTheSamplersOrder(Shuffle(/*damaged=*/0).value());
}

TEST_F(ShuffleTest, DamageToItsOwnFilesIsNamed) {
  ASSERT_FALSE(Shuffle(/*damaged=*/2000).ok());
  ASSERT_THAT(File::OpenForUpdating(folder_.path() / "shuffled/buckets.bin")->WriteAt(5, "x"),
              IsOk());
  EXPECT_THAT(Shuffle().status(), IsBadInputNaming("buckets.bin is damaged"));
}

}  // namespace
}  // namespace trainmark::dlrm
