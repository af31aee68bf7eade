#include "common/data/image_listing.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/base/folder_walk.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/clutter.h"
#include "common/data/file_stamp.h"
#include "common/data/split_names.h"
#include "common/formats/foreign.h"
#include "common/formats/run_files.h"
#include "common/formats/tar.h"

namespace trainmark {
namespace {

// The suffix is the version of the records' format.
constexpr std::string_view kIndexFolder = "tar-index-v1";

// A WebDataset sample is the members whose names are equal up to the first dot of the last part.
std::string_view SampleKey(std::string_view name) {
  return name.substr(0, name.find('.', name.rfind('/') + 1));
}

// Returns the class of each of a WebDataset shard's members, or -1 for a member that has none. The
// members of a sample are consecutive.
absl::StatusOr<std::vector<int>> ClassNumbers(std::span<const TarMember> members) {
  std::vector<int> numbers(members.size(), -1);
  for (size_t first = 0, end = 0; first < members.size(); first = end) {
    int number = -1;
    for (; end < members.size() && SampleKey(members[end].name) == SampleKey(members[first].name);
         ++end) {
      const TarMember& member = members[end];
      if (!member.name.ends_with(".cls") || Path(member.name).filename().string().starts_with('.'))
        continue;
      if (!absl::SimpleAtoi(member.contents, &number) || number < 0 || number > kMaxClassNumber) {
        return BadInput("%s should hold the number of a class, from 0 to %d", member.name,
                        kMaxClassNumber);
      }
    }
    std::fill(numbers.begin() + first, numbers.begin() + end, number);
  }
  // An archive that was packed from a folder may have a sample's members far apart.
  absl::flat_hash_map<std::string_view, int> by_key;
  for (size_t i = 0; i < members.size(); ++i) {
    if (numbers[i] >= 0) by_key[SampleKey(members[i].name)] = numbers[i];
  }
  for (size_t i = 0; i < members.size(); ++i) {
    const auto found = by_key.find(SampleKey(members[i].name));
    if (numbers[i] < 0 && found != by_key.end()) numbers[i] = found->second;
  }
  return numbers;
}

// The index of an archive has the record "<offset> <bytes> <class> <name>" and a zero byte for each
// file in it.
struct IndexBuilder {
  absl::Status Add(std::string_view archive, const std::string& prefix, int depth) {
    if (depth > kMaxArchiveDepth)
      return BadInput("archives nest more than %d deep", kMaxArchiveDepth);
    const absl::StatusOr<std::vector<TarMember>> members = ParseTar(archive);
    if (!members.ok()) TM_RETURN_IF_ERROR(RefuseForeignImage(archive));
    TM_RETURN_IF_ERROR(members.status());
    TM_ASSIGN_OR_RETURN(const std::vector<int> numbers, ClassNumbers(*members));
    for (size_t i = 0; const auto& [name, contents] : *members) {
      const int number = numbers[i++];
      if (name.ends_with(".cls")) continue;
      if (!IsArchiveName(name) || IsClutter(Path(name).filename().string(), /*is_folder=*/false)) {
        absl::StrAppend(&index, contents.data() - outermost.data(), " ", contents.size(), " ",
                        number, " ", prefix, name.c_str());
        index += '\0';
      } else if (entered.insert(contents.data()).second) {
        TM_RETURN_IF_ERROR(At(name, Add(contents, prefix + name + "/", depth + 1)));
      }
    }
    return absl::OkStatus();
  }

  std::string_view outermost;
  std::string index = {};
  // Each inner archive is listed once, however many hard links lead to it.
  absl::flat_hash_set<const char*> entered = {};
};

absl::StatusOr<std::string> IndexOf(const Path& archive, const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(const FileStamp stamp, FileStamp::Of(archive));
  const auto build = [&]() -> absl::StatusOr<std::string> {
    TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(archive));
    IndexBuilder builder = {file.contents()};
    TM_RETURN_IF_ERROR(At(archive.string(), builder.Add(file.contents(), "", 1)));
    return std::move(builder.index);
  };
  return GetOrCompute(cache, Path(kIndexFolder) / CacheKey(archive.string()), stamp.ToText(),
                      build);
}

bool IsRunFolder(const Path& folder) {
  return Exists(folder / kConfigFile) && Exists(folder / kEnvironmentFile);
}

class Lister {
 public:
  explicit Lister(const DataCache& cache) : cache_(cache) {}

  absl::Status Add(const Path& place) {
    return IsFolder(place) ? AddFolder(place, FolderWalk(place)) : AddFile(place);
  }

  std::vector<ImageFile> Finish() {
    if (skipped_ > 0) {
      cache_.journal.Say(absl::StrFormat(
          "note: %d files are skipped as not being images, such as %s", skipped_, first_skipped_));
    }
    return std::move(files_);
  }

 private:
  absl::Status AddFolder(const Path& folder, const FolderWalk& walk) {
    TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
    for (const std::filesystem::directory_entry& entry : entries) {
      // A dangling link counts as a file, so that it is reported when it cannot be read.
      std::error_code unreachable;
      const bool is_folder = entry.is_directory(unreachable);
      if (Skips(entry.path().filename().native(), is_folder, entry.path().native())) continue;
      if (!is_folder) {
        TM_RETURN_IF_ERROR(AddFile(entry));
        continue;
      }
      TM_ASSIGN_OR_RETURN(const std::optional<FolderWalk> deeper, walk.Enter(entry));
      if (deeper && !IsRunFolder(entry)) TM_RETURN_IF_ERROR(AddFolder(entry, *deeper));
    }
    return absl::OkStatus();
  }

  absl::Status AddFile(const Path& path) {
    if (IsArchiveName(path.native())) return AddArchive(path);
    files_.push_back({path});
    return absl::OkStatus();
  }

  absl::Status AddArchive(const Path& archive) {
    TM_ASSIGN_OR_RETURN(const std::string index, IndexOf(archive, cache_));
    const size_t first = files_.size();
    absl::flat_hash_set<std::string> with_sidecars;
    for (const std::string_view record : absl::StrSplit(index, '\0', absl::SkipEmpty())) {
      const std::vector<std::string_view> fields = absl::StrSplit(record, absl::MaxSplits(' ', 3));
      ImageFile file = {absl::StrCat(archive.native(), "/", fields.at(3)), archive.native().size()};
      int number = -1;
      ABSL_CHECK(absl::SimpleAtoi(fields[0], &file.offset) &&
                 absl::SimpleAtoi(fields[1], &file.bytes) && absl::SimpleAtoi(fields[2], &number));
      if (number >= 0) file.class_number = number;
      const std::vector<std::string_view> parts = absl::StrSplit(fields[3], '/');
      const auto skips = [&](const std::string_view& part) {
        return Skips(part, &part != &parts.back(), file.name);
      };
      if (std::ranges::none_of(parts, skips)) {
        files_.push_back(std::move(file));
      } else {
        with_sidecars.emplace(SampleKey(file.name));
      }
    }
    for (ImageFile& file : std::span(files_).subspan(first))
      file.has_sidecar = with_sidecars.contains(SampleKey(file.name));
    KeepOneImagePerSample(first);
    return absl::OkStatus();
  }

  // A WebDataset sample may have a depth map or an array beside its image, as in 7.jpg, 7.depth.png
  // and 7.npy. Skips those, among the files from `first` on.
  void KeepOneImagePerSample(size_t first) {
    const auto is_main_image = [](const ImageFile& file) {
      return HasImageEnding(file.name) && file.name.rfind('.') == SampleKey(file.name).size();
    };
    absl::flat_hash_set<std::string> with_main_image;
    for (const ImageFile& file : std::span(files_).subspan(first)) {
      if (file.class_number && is_main_image(file)) with_main_image.emplace(SampleKey(file.name));
    }
    const auto skips = [&](const ImageFile& file) {
      if (is_main_image(file) || !with_main_image.contains(SampleKey(file.name))) return false;
      CountSkipped(file.name);
      return true;
    };
    files_.erase(std::remove_if(files_.begin() + first, files_.end(), skips), files_.end());
  }

  void CountSkipped(const std::string& path) {
    if (skipped_++ == 0) first_skipped_ = path;
  }

  // Also counts what is skipped, unless it is hidden.
  bool Skips(std::string_view name, bool is_folder, const std::string& path) {
    if (!IsClutter(name, is_folder) && (is_folder || !IsCameraFile(name))) return false;
    if (!name.starts_with('.')) CountSkipped(path);
    return true;
  }

  const DataCache& cache_;
  std::vector<ImageFile> files_;
  int64_t skipped_ = 0;
  std::string first_skipped_;
};

// Returns the folders of the splits if `path` is a data set, and otherwise `path` itself.
absl::StatusOr<std::vector<Path>> PlacesToPredict(const Path& path) {
  if (!IsFolder(path)) return std::vector{path};
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(path));
  std::vector<Path> splits;
  bool trains = false;
  for (const Path& entry : entries) {
    const std::string name = entry.filename();
    const std::optional<SplitName> split = IsFolder(entry)       ? SplitNamed(name)
                                           : IsArchiveName(name) ? SplitNamedIn(name)
                                                                 : std::nullopt;
    if (split) splits.push_back(entry);
    trains |= split == SplitName::kTrain;
  }
  return trains && splits.size() > 1 ? splits : std::vector{path};
}

}  // namespace

bool IsArchiveName(std::string_view name) {
  return std::ranges::any_of(
      std::array{".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.zst", ".zip"},
      [&](const char* ending) { return absl::EndsWithIgnoreCase(name, ending); });
}

absl::StatusOr<std::vector<ImageFile>> ListImages(std::span<const Path> places,
                                                  const DataCache& cache) {
  Lister lister(cache);
  for (const Path& place : places) TM_RETURN_IF_ERROR(lister.Add(place));
  return lister.Finish();
}

absl::StatusOr<std::vector<ImageFile>> ListImagesToPredict(const Path& path,
                                                           const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(const std::vector<Path> places, PlacesToPredict(path));
  TM_ASSIGN_OR_RETURN(std::vector<ImageFile> files, ListImages(places, cache));
  if (files.empty()) return BadInput("%s holds no images", path.string());
  return files;
}

}  // namespace trainmark
