// File and folder operations whose errors name the path. A failed read is reported as bad input,
// and a failed write as a failure while running (see status.h).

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

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace trainmark {

using Path = std::filesystem::path;

// An open file, closed on destruction.
class File {
 public:
  // Does not wait for a writer if the file is a FIFO.
  static absl::StatusOr<File> OpenForReading(const Path& path);
  // Creates the file, or truncates it if it exists.
  static absl::StatusOr<File> Create(const Path& path);
  // Creates the file if necessary, and keeps any existing contents.
  static absl::StatusOr<File> OpenForAppending(const Path& path);
  // Like OpenForAppending, but for writing at any offset with WriteAt.
  static absl::StatusOr<File> OpenForUpdating(const Path& path);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // Writes all of `bytes`. This class does no buffering of its own.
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

// Both return UTF-8 text, with any byte-order mark removed and all line ends converted to "\n".
// Other encodings are bad input. `origin` names the text in errors.
absl::StatusOr<std::string> DecodeText(std::string bytes, std::string_view origin);
absl::StatusOr<std::string> ReadTextFile(const Path& path);

// Replaces the file at `path` with what `write` appends to an empty file. After a crash, the file
// has either its old contents or all of the new contents.
absl::Status WriteFileAtomically(const Path& path, absl::FunctionRef<absl::Status(File&)> write);
absl::Status WriteFileAtomically(const Path& path, std::span<const std::string_view> parts);
absl::Status WriteFileAtomically(const Path& path, std::string_view contents);

// Renames a file or folder, and waits until the new name is on the disk.
absl::Status Rename(const Path& from, const Path& to);

// Creates a folder and its parents. Succeeds if the folder already exists.
absl::Status CreateFolder(const Path& path);
absl::Status RemoveRecursively(const Path& path);

// Both follow symbolic links, and are false for a path that cannot be reached.
bool IsFolder(const Path& path);
bool Exists(const Path& path);

// Whether `path`, which need not exist, is `folder` or lies below it once links are followed.
bool IsWithin(const Path& path, const Path& folder);

// Returns the entries of a folder, sorted bytewise by name. Names that start with a dot are
// omitted.
absl::StatusOr<std::vector<std::filesystem::directory_entry>> ListFolder(const Path& path);

// Returns `folder / name`. If that path does not exist, but an entry of `folder` matches `name`
// when ASCII case is ignored, returns that entry instead. Two such entries are bad input.
absl::StatusOr<Path> ResolveIgnoringCase(const Path& folder, std::string_view name);

// Returns how many bytes this user can still write below `folder`, or nullopt if the file system
// does not report it.
std::optional<int64_t> FreeBytes(const Path& folder);

// Fails if anything that this process has printed on standard output could not be written.
absl::Status CheckStandardOutput();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FILES_H_
