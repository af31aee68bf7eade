#include "tools/trainmark/cache/contents.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "common/base/file_lock.h"
#include "common/base/status_macros.h"

namespace trainmark::cli {
namespace {

struct CacheFolder {
  std::string_view name;
  std::string_view holds;
  bool has_data_sets = false;  // Whether each of its subfolders is an item.
};

constexpr CacheFolder kCacheFolders[] = {
    {"checked-images-v1", "checked images, of the first release"},
    {"checked-images-v2", "checked images"},
    {"criteo-checksums-v1", "checksums of clicks"},
    {"criteo-shuffled-v1", "shuffled clicks", true},
    {"criteo-surveys-v1", "checked clicks"},
    {"criteo-v1", "prepared clicks", true},
    {"qualified", "verdicts on fast paths"},
    {"shared-by-ranks", "listings of data"},
    {"source-digests-v1", "digests of files"},
    {"tar-index-v1", "indexes of archives"},
    {"tokens-v1", "tokenised text", true},
    {"video-frames-v1", "frames and latents, of the first release"},
    {"video-frames-v2", "frames and latents"}};

constexpr std::string_view kKeptPrefix = "vocabulary-of-";

// Does not follow symbolic links, and neither does removing.
std::vector<Path> FilesBelow(const Path& folder) {
  std::vector<Path> files;
  if (is_symlink(folder)) return files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink() && entry.is_regular_file()) files.push_back(entry);
  }
  return files;
}

CacheItem DescribeItem(const Path& cache, const Path& folder, std::string_view holds) {
  const std::string name = folder.filename();
  CacheItem item = {folder.lexically_relative(cache), holds, 0,
                    /*has_vocabulary=*/false};
  if (name.starts_with(kKeptPrefix)) item.holds = "what is left of pruned clicks";
  for (const Path& file : FilesBelow(folder)) {
    std::error_code gone;
    const int64_t bytes = file_size(file, gone);
    if (!gone) item.bytes += bytes;
    item.has_vocabulary |=
        file.filename().native().starts_with("vocabulary-") && !name.starts_with("unfinished-");
  }
  return item;
}

}  // namespace

absl::StatusOr<std::vector<CacheItem>> ListCache(const Path& cache) {
  std::vector<CacheItem> items;
  for (const auto& [name, holds, has_data_sets] : kCacheFolders) {
    if (!IsFolder(cache / name)) continue;
    if (!has_data_sets) {
      items.push_back(DescribeItem(cache, cache / name, holds));
      continue;
    }
    TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(cache / name));
    for (const Path& entry : entries) {
      if (IsFolder(entry)) items.push_back(DescribeItem(cache, entry, holds));
    }
  }
  return items;
}

bool IsBeingPrepared(const Path& cache, const CacheItem& item) {
  std::vector<Path> files = FilesBelow(cache / item.name);
  files.push_back(cache / (item.name + ".lock"));
  return std::ranges::any_of(files, [](const Path& file) {
    if (!file.native().ends_with("lock") || !Exists(file)) return false;
    const auto lock = FileLock::Try(file);
    return lock.ok() && *lock == nullptr;
  });
}

absl::StatusOr<int64_t> RemoveFromCache(const Path& cache, const CacheItem& item,
                                        bool keep_vocabulary) {
  const Path folder = cache / item.name;
  if (!keep_vocabulary || !item.has_vocabulary) {
    TM_RETURN_IF_ERROR(RemoveRecursively(folder));
    return item.bytes;
  }
  // The files behind a link are the user's.
  if (is_symlink(folder)) return 0;
  Path kept = folder;
  if (const std::string name = folder.filename(); !name.starts_with(kKeptPrefix)) {
    kept.replace_filename(std::string(kKeptPrefix) + name);
    // An earlier copy under this name has the same vocabulary, since the name is a digest.
    TM_RETURN_IF_ERROR(RemoveRecursively(kept));
    TM_RETURN_IF_ERROR(Rename(folder, kept));
  }
  TM_RETURN_IF_ERROR(RemoveRecursively(kept / "rows.bin"));
  return item.bytes - DescribeItem(cache, kept, "").bytes;
}

}  // namespace trainmark::cli
