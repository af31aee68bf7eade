#include "common/data/image_check.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/exceptions.h"
#include "common/base/file_lock.h"
#include "common/base/machine.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/data/decode.h"
#include "common/data/file_stamp.h"
#include "common/data/image_files.h"
#include "common/data/orientation.h"
#include "common/logging/journal.h"

namespace trainmark {
namespace {

// The name includes the format's version. Raise the version when the decoders become stricter.
constexpr std::string_view kFolder = "checked-images-v2";
constexpr int64_t kReportIntervalMs = 10'000;

ShortDigest ShortDigestOf(std::string_view bytes) {
  std::string raw;
  ABSL_CHECK(absl::HexStringToBytes(Sha256().Add(bytes).Finish(), &raw));
  ShortDigest digest;
  raw.copy(digest.data(), digest.size());
  return digest;
}

std::vector<ImageFacts> ParseFacts(std::string_view bytes) {
  std::vector<ImageFacts> facts(bytes.size() / sizeof(ImageFacts));
  bytes.copy(reinterpret_cast<char*>(facts.data()), facts.size() * sizeof(ImageFacts));
  return facts;
}

// One pass over the files, which reuses the results of earlier passes from the cache file `record`.
class ImageCheck {
 public:
  // If the path `record` is empty, nothing is reused or stored.
  ImageCheck(std::span<const ImageFile> files, Path record, Journal& journal)
      : files_(files),
        record_(std::move(record)),
        journal_(journal),
        known_(ParseFacts(ReadCacheRecord(record_).value_or(""))) {
    for (const ImageFacts& facts : known_) {
      by_stamp_[facts.stamp] = by_contents_[facts.contents] = &facts;
    }
  }

  absl::StatusOr<CheckedImages> Run() {
    // The files are checked in rounds. Between rounds no thread is running, so the results can be
    // stored.
    const size_t round = 1024 * UsableCores();
    int64_t reported_ms = NowMilliseconds();
    while (checked_.size() < files_.size()) {
      const size_t first = checked_.size();
      if (absl::Status status = CheckUpTo(std::min(first + round, files_.size())); !status.ok()) {
        Store(first, /*with_known=*/true);
        return status;
      }
      if (NowMilliseconds() - reported_ms < kReportIntervalMs) continue;
      journal_.Say(absl::StrFormat("checking images: %d%%", 100 * checked_.size() / files_.size()));
      Store(checked_.size(), /*with_known=*/true);
      reported_ms = NowMilliseconds();
    }
    Store(checked_.size(), /*with_known=*/!problems_.empty());
    TM_RETURN_IF_ERROR(RefuseImages(problems_));
    return CheckedImages{std::move(checked_), read_any_};
  }

 private:
  absl::Status CheckUpTo(size_t end) {
    const size_t first = checked_.size();
    checked_.resize(end);
    std::vector<absl::Status> results(end - first);
    std::atomic<size_t> next = first;
    {
      // The other ranks are waiting, so their cores are free too.
      std::vector<std::jthread> threads(std::min<size_t>(UsableCores(), results.size()));
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          for (size_t i = 0; (i = next++) < end;) {
            results[i - first] = CatchExceptions([&] { return CheckOne(files_[i], checked_[i]); });
          }
        });
      }
    }
    for (const absl::Status& result : results) {
      if (!IsBadInput(result)) TM_RETURN_IF_ERROR(result);
      if (!result.ok()) problems_.emplace_back(result.message());
    }
    return absl::OkStatus();
  }

  absl::Status CheckOne(const ImageFile& file, ImageFacts& facts) {
    TM_ASSIGN_OR_RETURN(const FileStamp holder, FileStamp::Of(file.path()));
    const ShortDigest stamp = ShortDigestOf(absl::StrCat(
        file.name, holder.ToText(), file.is_member() ? absl::StrCat(file.offset) : ""));
    if (const auto same = by_stamp_.find(stamp); same != by_stamp_.end()) {
      facts = *same->second;
      return absl::OkStatus();
    }
    read_any_ = true;
    TM_ASSIGN_OR_RETURN(const std::string bytes, ReadImageFile(file));
    const ShortDigest contents = ShortDigestOf(bytes);
    if (const auto same = by_contents_.find(contents); same != by_contents_.end()) {
      facts = *same->second;
      facts.stamp = stamp;
      return absl::OkStatus();
    }
    const absl::StatusOr<Image> image = DecodeImage(bytes, ExifTag::kIgnore);
    TM_RETURN_IF_ERROR(At(file.name, image.status()));
    facts = {stamp, contents, std::ssize(bytes), image->size(),
             Orientation::Of(bytes).Upright(image->size())};
    return absl::OkStatus();
  }

  // Stores the first `count` results. An unfinished check passes `with_known`, to keep the results
  // of earlier passes as well.
  void Store(size_t count, bool with_known) const {
    if (!read_any_ || record_.empty()) return;
    std::vector<ImageFacts> all = with_known ? known_ : std::vector<ImageFacts>();
    for (const ImageFacts& facts : std::span(checked_).first(count)) {
      const bool broken = facts.bytes == 0;
      if (!broken && (!with_known || !by_stamp_.contains(facts.stamp))) all.push_back(facts);
    }
    const absl::Status status = WriteCacheRecord(record_, BytesOf(std::span(all)));
    if (!status.ok()) journal_.Say(absl::StrCat("note: the check is not kept: ", status.message()));
  }

  const std::span<const ImageFile> files_;
  const Path record_;
  Journal& journal_;
  const std::vector<ImageFacts> known_;
  absl::flat_hash_map<ShortDigest, const ImageFacts*> by_stamp_;
  absl::flat_hash_map<ShortDigest, const ImageFacts*> by_contents_;
  std::vector<ImageFacts> checked_;
  std::vector<std::string> problems_;
  std::atomic<bool> read_any_ = false;
};

absl::StatusOr<CheckedImages> CheckUnderLock(const Path& root, std::span<const ImageFile> files,
                                             const DataCache& cache) {
  if (cache.root.empty()) return ImageCheck(files, {}, cache.journal).Run();
  const uint64_t inode = FileStamp::Of(root).value_or(FileStamp()).inode;
  const Path record = cache.root / kFolder / CacheKey(absl::StrCat(root.string(), " ", inode));
  // A read-only cache cannot be locked, but may still have results for the files.
  cache.Folder(kFolder).IgnoreError();
  const auto lock = FileLock::Await(record.string() + ".lock", [&] {
    cache.journal.Say("waiting for another process to check the images");
  });
  if (IsInterruption(lock.status())) return lock.status();
  return ImageCheck(files, record, cache.journal).Run();
}

}  // namespace

absl::Status RefuseImages(std::span<const std::string> problems) {
  if (problems.empty()) return absl::OkStatus();
  if (problems.size() == 1) return BadInput("%s", problems[0]);
  const size_t named = std::min(problems.size(), kMaxNamedFiles);
  return BadInput("%d images cannot be used:\n  %s%s", problems.size(),
                  absl::StrJoin(problems.first(named), "\n  "),
                  named < problems.size() ? "\n  ..." : "");
}

std::string CheckedImages::Digest() const {
  Sha256 digest;
  for (const ImageFacts& one : facts) digest.Add({one.contents.data(), one.contents.size()});
  return digest.Finish();
}

int64_t CheckedImages::CountAlsoIn(const CheckedImages& others) const {
  absl::flat_hash_map<ShortDigest, int64_t> copies;
  for (const ImageFacts& one : facts) ++copies[one.contents];
  int64_t count = 0;
  for (const ImageFacts& other : others.facts) {
    if (const auto ours = copies.extract(other.contents)) count += ours.mapped();
  }
  return count;
}

absl::StatusOr<CheckedImages> CheckImages(const Path& root, std::span<const ImageFile> files,
                                          const DataCache& cache) {
  // The result starts with 'r' if any file was read, and with '-' otherwise.
  const auto check = [&]() -> absl::StatusOr<std::string> {
    TM_ASSIGN_OR_RETURN(const CheckedImages checked, CheckUnderLock(root, files, cache));
    return absl::StrCat(checked.read_any ? "r" : "-", BytesOf(std::span(checked.facts)));
  };
  const auto add_name = [](std::string* out, const ImageFile& file) { *out += file.name; };
  TM_ASSIGN_OR_RETURN(const std::string result,
                      OncePerJob(cache, root, absl::StrJoin(files, "\n", add_name), check));
  return CheckedImages{ParseFacts(std::string_view(result).substr(1)), result[0] == 'r'};
}

}  // namespace trainmark
