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
#include "common/base/parallel.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/decode.h"

namespace trainmark {
namespace {

// The name holds the format's version. Raise it when the decoders become stricter.
constexpr std::string_view kMarksFolder = "checked-images-v1";
constexpr int64_t kGroupSize = 512;

absl::Status AddImages(const Path& folder, std::vector<std::string>& files) {
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(folder));
  for (const std::filesystem::directory_entry& entry : entries) {
    if (IsClutter(entry.path())) continue;
    // A link that leads nowhere counts as a file, and is named when it cannot be read.
    if (std::error_code unreachable; entry.is_directory(unreachable)) {
      TM_RETURN_IF_ERROR(AddImages(entry.path(), files));
    } else {
      files.push_back(entry.path());
    }
  }
  return absl::OkStatus();
}

std::string KeyOf(std::span<const std::string> files) {
  Sha256 key;
  for (const std::string& file : files) {
    struct stat status = {};
    stat(file.c_str(), &status);
    key.Add(absl::StrCat(file, "\n", status.st_size, " ", status.st_mtim.tv_sec, " ",
                         status.st_mtim.tv_nsec, "\n"));
  }
  return key.Finish();
}

absl::Status CheckGroup(std::span<const std::string> files, const Path& marks) {
  const Path mark = marks / KeyOf(files);
  if (Exists(mark)) return absl::OkStatus();
  for (const std::string& file : files) {
    TM_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file));
    TM_RETURN_IF_ERROR(At(file, DecodeImage(bytes).status()));
  }
  return File::Create(mark).status();
}

}  // namespace

bool IsClutter(const Path& path) {
  constexpr std::string_view kEndings[] = {"/thumbs.db", "/desktop.ini", "/__macosx", "/@eadir",
                                           ".txt",       ".md",          ".csv",      ".json",
                                           ".xml",       ".xmp"};
  const std::string name = absl::AsciiStrToLower("/" + path.filename().string());
  return std::ranges::any_of(kEndings, [&](auto ending) { return name.ends_with(ending); });
}

absl::StatusOr<std::vector<std::string>> ListImages(const Path& folder) {
  std::vector<std::string> files;
  TM_RETURN_IF_ERROR(AddImages(folder, files));
  return files;
}

absl::Status CheckImages(std::span<const std::string> files, const Path& cache, Journal& journal) {
  if (cache.empty()) return BadInput("HOME is not set, so name a folder with --cache");
  const Path marks = cache / kMarksFolder;
  TM_RETURN_IF_ERROR(CreateFolder(marks));
  TM_ASSIGN_OR_RETURN(File lock, File::OpenForAppending(marks / "lock"));
  TM_RETURN_IF_ERROR(lock.Lock());

  std::vector<absl::Status> results(DivideRoundingUp(files.size(), kGroupSize));
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto check_next_group = [&] {
    if (failed) return false;
    const size_t group = next++;
    if (group >= results.size()) return false;
    const auto rest = files.subspan(group * kGroupSize);
    results[group] = CatchExceptions(
        [&] { return CheckGroup(rest.first(std::min<size_t>(rest.size(), kGroupSize)), marks); });
    if (!results[group].ok()) failed = true;
    return true;
  };
  // The other ranks are waiting for the lock, so their cores are free too.
  std::vector<std::jthread> helpers;
  for (int i = 1; i < UsableCores(); ++i) {
    helpers.emplace_back([&] {
      while (check_next_group()) continue;
    });
  }
  for (int64_t last_report = NowMilliseconds(); check_next_group();) {
    if (NowMilliseconds() - last_report < 10'000) continue;
    last_report = NowMilliseconds();
    journal.Say(absl::StrFormat("checking images: %d of %d",
                                std::min(next * kGroupSize, files.size()), files.size()));
  }
  helpers.clear();
  for (const absl::Status& result : results) TM_RETURN_IF_ERROR(result);
  return absl::OkStatus();
}

}  // namespace trainmark
