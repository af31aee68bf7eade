#include "common/data/image_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "common/base/folder_walk.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/decode.h"
#include "common/data/orientation.h"
#include "common/formats/run_files.h"

namespace trainmark {
namespace {

bool IsRunFolder(const Path& folder) {
  return Exists(folder / kConfigFile) && Exists(folder / kEnvironmentFile);
}

absl::Status AddImages(const Path& folder, const FolderWalk& walk,
                       std::vector<std::string>& files) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  for (const std::filesystem::directory_entry& entry : entries) {
    if (IsClutter(entry)) continue;
    // A dangling link counts as a file, so that it is reported when it cannot be read.
    if (std::error_code unreachable; !entry.is_directory(unreachable)) {
      files.push_back(entry.path());
      continue;
    }
    TM_ASSIGN_OR_RETURN(const std::optional<FolderWalk> deeper, walk.Enter(entry));
    if (deeper && !IsRunFolder(entry)) TM_RETURN_IF_ERROR(AddImages(entry, *deeper, files));
  }
  return absl::OkStatus();
}

// Returns the folders of the splits if `folder` is a data set, and otherwise `folder` itself.
absl::StatusOr<std::vector<Path>> FoldersToPredict(const Path& folder) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  std::vector<Path> splits;
  bool trains = false;
  for (const Path& entry : entries) {
    const std::string name = absl::AsciiStrToLower(entry.filename().string());
    const std::string_view stem = absl::StripSuffix(name, "2017");
    constexpr std::string_view kSplits[] = {"train", "val", "valid", "validation", "test"};
    if (std::ranges::count(kSplits, stem) == 0 || !IsFolder(entry)) continue;
    splits.push_back(entry);
    trains |= stem == "train";
  }
  return trains && splits.size() > 1 ? splits : std::vector{folder};
}

}  // namespace

bool IsClutter(const std::filesystem::directory_entry& entry) {
  constexpr std::string_view kNames[] = {"thumbs.db", "desktop.ini", "icon\r", "__macosx",
                                         "@eadir"};
  constexpr std::string_view kEndings[] = {".txt",   ".md",  ".csv", ".json",
                                           ".jsonl", ".xml", ".xmp"};
  const std::string name = absl::AsciiStrToLower(entry.path().filename().string());
  if (std::ranges::count(kNames, name) > 0) return true;
  return std::ranges::any_of(kEndings, [&](auto ending) { return name.ends_with(ending); }) &&
         !IsFolder(entry);
}

absl::StatusOr<std::vector<std::string>> ListImages(const Path& folder) {
  std::vector<std::string> files;
  TM_RETURN_IF_ERROR(AddImages(folder, FolderWalk(folder), files));
  return files;
}

absl::StatusOr<std::vector<std::string>> ListImagesToPredict(const Path& path) {
  if (!IsFolder(path)) return std::vector{path.string()};
  TM_ASSIGN_OR_RETURN(const std::vector<Path> folders, FoldersToPredict(path));
  std::vector<std::string> files;
  for (const Path& folder : folders)
    TM_RETURN_IF_ERROR(AddImages(folder, FolderWalk(folder), files));
  if (files.empty()) return BadInput("%s holds no images", path.string());
  return files;
}

absl::StatusOr<std::string> ReadImageFile(const std::string& path) {
  TM_ASSIGN_OR_RETURN(const File file, File::OpenForReading(path));
  struct stat status = {};
  if (fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return BadInput("%s is not a regular file", path);
  }
  // Only a large file has its signature checked first. Decoding will reject a small one.
  if (std::string start(8, '\0'); status.st_size > 1 << 24 &&
                                  pread(file.descriptor(), start.data(), start.size(), 0) > 0 &&
                                  !HasImageSignature(start)) {
    return BadInput("%s: the file is neither JPEG nor PNG", path);
  }
  if (status.st_size > kMaxImageFileBytes) {
    return BadInput("%s has %d bytes, above the limit of %d for an image", path, status.st_size,
                    kMaxImageFileBytes);
  }
  return ReadFile(file);
}

absl::StatusOr<Image> ReadImage(const std::string& path, ExifTag tag) {
  TM_ASSIGN_OR_RETURN(const std::string bytes, ReadImageFile(path));
  absl::StatusOr<Image> image = DecodeImage(bytes, tag);
  TM_RETURN_IF_ERROR(At(path, image.status()));
  return image;
}

}  // namespace trainmark
