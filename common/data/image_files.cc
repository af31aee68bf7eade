#include "common/data/image_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/decode.h"

namespace trainmark {
namespace {

// The name holds the format's version. Raise it when the decoders become stricter.
constexpr std::string_view kMarksFolder = "checked-images-v1";
constexpr size_t kGroupSize = 512;

absl::Status AddImages(const Path& folder, std::vector<std::string>& files) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  for (const std::filesystem::directory_entry& entry : entries) {
    if (IsClutter(entry)) continue;
    // A link that leads nowhere counts as a file, and is named when it cannot be read.
    if (std::error_code unreachable; entry.is_directory(unreachable)) {
      TM_RETURN_IF_ERROR(AddImages(entry.path(), files));
    } else {
      files.push_back(entry.path());
    }
  }
  return absl::OkStatus();
}

struct Group {
  std::span<const std::string> files;
  std::span<const ImageSize> sizes;  // May be empty.
  Path mark = {};
};

std::string KeyOf(const Group& group) {
  Sha256 key;
  for (const std::string& file : group.files) {
    struct stat status = {};
    stat(file.c_str(), &status);
    key.Add(absl::StrCat(file, "\n", status.st_size, " ", status.st_mtim.tv_sec, " ",
                         status.st_mtim.tv_nsec, "\n"));
  }
  for (const ImageSize size : group.sizes)
    key.Add(absl::StrCat(size.width, "x", size.height, "\n"));
  return key.Finish();
}

std::vector<Group> UncheckedGroups(const Group& all, const Path& marks) {
  std::vector<Group> groups;
  for (size_t first = 0; first < all.files.size(); first += kGroupSize) {
    const size_t count = std::min(all.files.size() - first, kGroupSize);
    Group group = {all.files.subspan(first, count),
                   all.sizes.empty() ? all.sizes : all.sizes.subspan(first, count)};
    group.mark = marks / KeyOf(group);
    if (!Exists(group.mark)) groups.push_back(std::move(group));
  }
  return groups;
}

absl::Status CheckGroup(const Group& group) {
  // Another process may have done it in the meantime.
  if (Exists(group.mark)) return absl::OkStatus();
  for (size_t i = 0; i < group.files.size(); ++i) {
    const auto size = group.sizes.empty() ? std::nullopt : std::optional(group.sizes[i]);
    TM_RETURN_IF_ERROR(ReadImage(group.files[i], size).status());
  }
  return File::Create(group.mark).status();
}

absl::Status CheckOnAllCores(std::span<const Group> groups, Journal& journal) {
  std::vector<absl::Status> results(groups.size());
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto check_next_group = [&] {
    if (failed) return false;
    const size_t i = next++;
    if (i >= groups.size()) return false;
    results[i] = CatchExceptions([&] { return CheckGroup(groups[i]); });
    if (!results[i].ok()) failed = true;
    return true;
  };
  std::vector<std::jthread> helpers;
  for (int i = 1; i < UsableCores(); ++i) {
    helpers.emplace_back([&] {
      while (check_next_group()) continue;
    });
  }
  for (int64_t last_report = NowMilliseconds(); check_next_group();) {
    if (NowMilliseconds() - last_report < 10'000) continue;
    last_report = NowMilliseconds();
    journal.Say(absl::StrFormat("checking images: %d%%",
                                100 * std::min(next.load(), groups.size()) / groups.size()));
  }
  helpers.clear();
  for (const absl::Status& result : results) TM_RETURN_IF_ERROR(result);
  return absl::OkStatus();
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
  TM_RETURN_IF_ERROR(AddImages(folder, files));
  return files;
}

absl::StatusOr<std::vector<std::string>> ImagesAt(const Path& path) {
  if (!IsFolder(path)) return std::vector{path.string()};
  TM_ASSIGN_OR_RETURN(std::vector<std::string> files, ListImages(path));
  if (files.empty()) return BadInput("%s holds no images", path.string());
  return files;
}

absl::StatusOr<Image> ReadImage(const std::string& file, std::optional<ImageSize> size) {
  TM_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file));
  absl::StatusOr<Image> image = DecodeImage(bytes);
  TM_RETURN_IF_ERROR(At(file, image.status()));
  const ImageSize found = image->size();
  if (!size || (found.width == size->width && found.height == size->height)) return image;
  const bool turned = found.width == size->height && found.height == size->width;
  return BadInput("%s has %dx%d pixels, and its annotations say %dx%d%s", file, found.width,
                  found.height, size->width, size->height,
                  turned ? "; an EXIF orientation is not applied, so save the image upright" : "");
}

absl::Status CheckImages(std::span<const std::string> files, const Path& cache, Journal& journal,
                         std::span<const ImageSize> sizes) {
  if (cache.empty()) return BadInput("HOME is not set, so name a folder with --cache");
  const Path marks = cache / kMarksFolder;
  const std::vector<Group> groups = UncheckedGroups({files, sizes}, marks);
  if (groups.empty()) return absl::OkStatus();
  TM_RETURN_IF_ERROR(CreateFolder(marks));
  TM_ASSIGN_OR_RETURN(File lock,
                      File::OpenForAppending(marks / (Sha256().Add(files[0]).Finish() + ".lock")));
  if (!lock.TryLock()) {
    journal.Say("waiting for another process to check the images");
    TM_RETURN_IF_ERROR(lock.Lock());
  }
  // The other ranks are waiting for the lock, so their cores are free too.
  return CheckOnAllCores(groups, journal);
}

}  // namespace trainmark
