// Files, with errors that name the path. What cannot be read is bad input; what cannot be written
// is a failure.

#ifndef TRAINMARK_COMMON_BASE_FILES_H_
#define TRAINMARK_COMMON_BASE_FILES_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace trainmark {

using Path = std::filesystem::path;

// An open file, closed on destruction.
class File {
 public:
  // Does not wait for a writer if the file is a FIFO.
  static absl::StatusOr<File> OpenForReading(const Path& path);
  // Creates the file, or empties it.
  static absl::StatusOr<File> Create(const Path& path);
  // Creates the file, or keeps what it holds.
  static absl::StatusOr<File> OpenForAppending(const Path& path);
  // The same, for WriteAt.
  static absl::StatusOr<File> OpenForUpdating(const Path& path);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // Hands all of `bytes` to the kernel; nothing is buffered here.
  absl::Status Append(std::string_view bytes);
  absl::Status WriteAt(int64_t offset, std::string_view bytes);
  absl::Status Truncate(int64_t size);
  // Waits until the contents are on the disk. Works for a folder too.
  absl::Status Sync();

  int descriptor() const { return descriptor_; }
  const Path& path() const { return path_; }

 private:
  static absl::StatusOr<File> OpenForWriting(const Path& path, int flags);

  File(int descriptor, Path path) : descriptor_(descriptor), path_(std::move(path)) {}

  int descriptor_;
  Path path_;
};

absl::StatusOr<std::string> ReadFile(const Path& path);
absl::StatusOr<std::string> ReadFile(const File& file);

// The bytes of an array of plain values.
template <typename T>
std::string_view BytesOf(std::span<T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

// UTF-8 text, without a byte-order mark and with "\n" for any line end. Other encodings are bad
// input.
absl::StatusOr<std::string> DecodeText(std::string bytes, std::string_view origin);
absl::StatusOr<std::string> ReadTextFile(const Path& path);

// Replaces `path` with the joined `parts`. After a crash it has its old contents or all the new.
absl::Status WriteFileAtomically(const Path& path, std::span<const std::string_view> parts);
absl::Status WriteFileAtomically(const Path& path, std::string_view contents);

// Renames a file or folder, and waits until the new name is on the disk.
absl::Status Rename(const Path& from, const Path& to);

// Creates a folder and its parents. It may exist already.
absl::Status CreateFolder(const Path& path);
absl::Status RemoveRecursively(const Path& path);

// Both follow symbolic links, and are false for a path that cannot be reached.
bool IsFolder(const Path& path);
bool Exists(const Path& path);

// Whether `path`, which need not exist, is `folder` or lies below it once links are followed.
bool IsWithin(const Path& path, const Path& folder);

// The entries of a folder in byte order of their names, without those that start with a dot.
absl::StatusOr<std::vector<std::filesystem::directory_entry>> ListFolder(const Path& path);

// `folder / name`, unless that is absent and an entry differs from it only in the case of ASCII
// letters. Two such entries are bad input.
absl::StatusOr<Path> InAnyCase(const Path& folder, std::string_view name);

// The bytes that this user can still write below `folder`. Nothing if the file system does not say.
std::optional<int64_t> FreeBytes(const Path& folder);

// Fails if anything that this process has printed on standard output could not be written.
absl::Status CheckStandardOutput();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FILES_H_
