#include "workloads/dlrm/data/shuffle.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "common/base/file_lock.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/checked_file.h"
#include "common/data/data_cache.h"
#include "common/logging/journal.h"
#include "common/logging/progress_line.h"
#include "common/samplers/sampler.h"
#include "workloads/dlrm/data/prepared.h"
#include "workloads/dlrm/data/row.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kRowBytes = sizeof(Row);
constexpr char kShuffledFile[] = "rows.bin";
constexpr char kChecksumsFile[] = "rows.crc32c";
constexpr char kUnfinishedFile[] = "rows.unfinished";
constexpr char kBucketsFile[] = "buckets.bin";
constexpr char kProgressFile[] = "buckets.progress";
constexpr char kRemedy[] = "remove its folder, and the rows are shuffled again";

class Shuffle {
 public:
  Shuffle(const CheckedFile& rows, int64_t count, int64_t bucket_rows, const Path& folder,
          Journal& journal)
      : rows_(rows),
        order_(count, /*seed=*/0),
        bucket_rows_(bucket_rows),
        folder_(folder),
        journal_(journal),
        buckets_(DivideRoundingUp(count, bucket_rows)) {}

  absl::Status Run() {
    const std::string progress = ReadCacheRecord(folder_ / kProgressFile).value_or("");
    if (progress.size() == buckets_.size() * sizeof(Bucket)) {
      progress.copy(reinterpret_cast<char*>(buckets_.data()), progress.size());
    }
    int64_t scattered = 0;
    for (const Bucket& bucket : buckets_) scattered += bucket.rows;
    if (scattered < order_.size())
      TM_RETURN_IF_ERROR(CheckSpace(order_.size() - scattered + SizeOf(0)));

    TM_ASSIGN_OR_RETURN(File buckets, File::OpenForUpdating(folder_ / kBucketsFile));
    for (; scattered < order_.size(); scattered += bucket_rows_) {
      TM_RETURN_IF_ERROR(ScatterToBuckets(scattered, SizeOf(scattered / bucket_rows_), buckets));
      Report(0.5 * scattered / order_.size());
    }
    // Sort the last bucket first, so that the file of buckets can shrink as the result grows. After
    // a restart, the size of that file tells how many buckets are left.
    for (int64_t left = DivideRoundingUp(file_size(buckets.path()), bucket_rows_ * kRowBytes);
         left-- > 0;) {
      TM_RETURN_IF_ERROR(SortBucket(left));
      TM_RETURN_IF_ERROR(buckets.Truncate(left * bucket_rows_ * kRowBytes));
      Report(1 - 0.5 * left / buckets_.size());
    }
    TM_RETURN_IF_ERROR(Rename(folder_ / kUnfinishedFile, folder_ / kShuffledFile));
    TM_RETURN_IF_ERROR(RemoveRecursively(folder_ / kProgressFile));
    return RemoveRecursively(buckets.path());
  }

 private:
  // What has been written to one bucket so far. The progress file stores these structs as bytes.
  struct Bucket {
    uint32_t rows = 0;
    absl::crc32c_t checksum{0};
  };

  int64_t SizeOf(int64_t bucket) const {
    return std::min(bucket_rows_, order_.size() - bucket * bucket_rows_);
  }

  absl::Status CheckSpace(int64_t rows) const {
    const std::optional<int64_t> free = FreeBytes(folder_);
    if (!free || rows * kRowBytes <= *free) return absl::OkStatus();
    return BadInput(
        "shuffling needs %s in %s, which has %s free; make room or name another --cache",
        FormatBytes(rows * kRowBytes), folder_.string(), FormatBytes(*free));
  }

  // Appends each of the rows [first, first + count) to its bucket.
  absl::Status ScatterToBuckets(int64_t first, int64_t count, File& file) {
    TM_ASSIGN_OR_RETURN(const std::string_view bytes,
                        rows_.Read(first * kRowBytes, count * kRowBytes));
    std::vector<uint32_t> bucket_of(count);
    ParallelForChunks(count, 4096, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        bucket_of[i] = order_.PositionOf(0, first + i) / bucket_rows_;
    });
    std::vector<std::string> parts(buckets_.size());
    for (int64_t i = 0; i < count; ++i)
      parts[bucket_of[i]] += bytes.substr(i * kRowBytes, kRowBytes);
    MappedFile::Release(bytes);
    for (size_t i = 0; i < parts.size(); ++i) {
      TM_RETURN_IF_ERROR(file.WriteAt((i * bucket_rows_ + buckets_[i].rows) * kRowBytes, parts[i]));
      buckets_[i].rows += parts[i].size() / kRowBytes;
      buckets_[i].checksum = absl::ExtendCrc32c(buckets_[i].checksum, parts[i]);
    }
    TM_RETURN_IF_ERROR(file.Sync());
    return WriteCacheRecord(folder_ / kProgressFile, BytesOf(std::span(buckets_)));
  }

  // Writes a bucket's rows to their final positions. The bucket holds them in their original order,
  // so sorting its positions by source row tells where each row belongs.
  absl::Status SortBucket(int64_t bucket) const {
    const int64_t first = bucket * bucket_rows_;
    const int64_t count = SizeOf(bucket);
    TM_ASSIGN_OR_RETURN(const MappedFile scattered, MappedFile::Open(folder_ / kBucketsFile));
    const std::string_view bytes =
        scattered.contents().substr(first * kRowBytes, count * kRowBytes);
    if (absl::ComputeCrc32c(bytes) != buckets_[bucket].checksum) {
      return BadInput("%s is damaged; %s", (folder_ / kBucketsFile).string(), kRemedy);
    }
    std::vector<std::pair<int64_t, int64_t>> row_and_place(count);
    ParallelForChunks(count, 4096, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) row_and_place[i] = {order_.SampleAt(0, first + i), i};
    });
    std::ranges::sort(row_and_place);
    std::string arranged(bytes.size(), '\0');
    for (int64_t i = 0; i < count; ++i) {
      bytes.copy(&arranged[row_and_place[i].second * kRowBytes], kRowBytes, i * kRowBytes);
    }
    const std::vector<uint32_t> checksums = BlockChecksums(arranged, kRowsInBlock * kRowBytes);
    TM_RETURN_IF_ERROR(Store(kUnfinishedFile, first * kRowBytes, arranged));
    return Store(kChecksumsFile, first / kRowsInBlock * sizeof(uint32_t),
                 BytesOf(std::span(checksums)));
  }

  absl::Status Store(std::string_view name, int64_t offset, std::string_view bytes) const {
    TM_ASSIGN_OR_RETURN(File file, File::OpenForUpdating(folder_ / name));
    TM_RETURN_IF_ERROR(file.WriteAt(offset, bytes));
    return file.Sync();
  }

  void Report(double share) {
    if (NowMilliseconds() - reported_ms_ < 10'000) return;
    reported_ms_ = NowMilliseconds();
    journal_.Say(absl::StrFormat("shuffling: %.0f%%", 100 * share));
  }

  const CheckedFile& rows_;
  const RandomSampler order_;
  const int64_t bucket_rows_;
  const Path& folder_;
  Journal& journal_;
  std::vector<Bucket> buckets_;
  int64_t reported_ms_ = NowMilliseconds();
};

}  // namespace

absl::StatusOr<CheckedFile> ShuffleRows(const CheckedFile& rows, int64_t count, const Path& folder,
                                        Journal& journal, int64_t bucket_rows) {
  // The result is looked for before taking the lock, so that a complete cache may be read-only.
  if (!Exists(folder / kShuffledFile)) {
    TM_RETURN_IF_ERROR(CreateFolder(folder));
    TM_ASSIGN_OR_RETURN(const auto lock, FileLock::Await(folder / ".lock", [&] {
                          journal.Say("waiting for another process to shuffle the rows");
                        }));
    if (!Exists(folder / kShuffledFile)) {
      TM_RETURN_IF_ERROR(Shuffle(rows, count, bucket_rows, folder, journal).Run());
    }
  }
  return CheckedFile::Open(folder / kShuffledFile, ReadFile(folder / kChecksumsFile).value_or(""),
                           kRowsInBlock * kRowBytes, kRemedy);
}

}  // namespace trainmark::dlrm
