#include "common/data/clutter.h"

#include <algorithm>
#include <span>

#include "absl/strings/match.h"

namespace trainmark {
namespace {

constexpr std::string_view kClutterNames[] = {
    "icon\r", "__macosx", "@eadir", "$recycle.bin", "system volume information", "lost+found"};
constexpr std::string_view kBareTextNames[] = {"license", "licence", "readme", "md5sums",
                                               "sha256sums"};
constexpr std::string_view kClutterEndings[] = {
    ".aae",        ".csv", ".ctg",  ".db",    ".dop",  ".htm", ".html",
    ".info",       ".ini", ".json", ".jsonl", ".lnk",  ".log", ".lrv",
    ".md",         ".md5", ".pdf",  ".pp3",   ".thm",  ".tmp", ".tsv",
    ".txt",        ".url", ".xml",  ".xmp",   ".yaml", ".yml", "zone.identifier",
    ":encryptable"};
constexpr std::string_view kCameraEndings[] = {
    ".3gp",  ".arw", ".avi",  ".cr2", ".cr3", ".dng", ".m4v", ".mov",  ".mp4",
    ".mts",  ".nef", ".orf",  ".pef", ".raf", ".rw2", ".srw", ".wav",  ".crw",
    ".m2ts", ".mkv", ".mpeg", ".mpg", ".nrw", ".raw", ".sr2", ".webm", ".wmv"};
constexpr std::string_view kImageEndings[] = {".bmp", ".gif", ".jpeg", ".jpg",  ".pbm", ".pgm",
                                              ".png", ".ppm", ".tif",  ".tiff", ".webp"};

bool HasEnding(std::string_view name, std::span<const std::string_view> endings) {
  return std::ranges::any_of(endings,
                             [&](auto ending) { return absl::EndsWithIgnoreCase(name, ending); });
}

bool IsOneOf(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::any_of(names,
                             [&](auto other) { return absl::EqualsIgnoreCase(name, other); });
}

}  // namespace

bool IsClutter(std::string_view name, bool is_folder) {
  return name.starts_with('.') || IsOneOf(name, kClutterNames) ||
         (!is_folder && (IsOneOf(name, kBareTextNames) || HasEnding(name, kClutterEndings)));
}

bool HasImageEnding(std::string_view name) { return HasEnding(name, kImageEndings); }

bool IsCameraFile(std::string_view name) { return HasEnding(name, kCameraEndings); }

}  // namespace trainmark
