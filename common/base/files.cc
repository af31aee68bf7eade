#include "common/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "utf8_validity.h"

namespace trainmark {
namespace {

std::error_code LastError() { return {errno, std::generic_category()}; }

absl::Status CannotRead(const Path& path, std::error_code error) {
  return BadInput("cannot read %s: %s", path.string(), error.message());
}

absl::Status Cannot(std::string_view verb, const Path& path, std::error_code error) {
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("cannot ", verb, " ", path.string(), ": ", error.message()));
}

absl::Status WriteAndSync(const Path& path, absl::FunctionRef<absl::Status(File&)> write) {
  TM_ASSIGN_OR_RETURN(File file, File::Create(path));
  TM_RETURN_IF_ERROR(write(file));
  return file.Sync();
}

}  // namespace

absl::StatusOr<File> File::OpenForReading(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return CannotRead(path, LastError());
  fcntl(descriptor, F_SETFL, 0);  // Clear O_NONBLOCK, so that reads from a pipe wait for data.
  return File(descriptor, path);
}

absl::StatusOr<File> File::Create(const Path& path) { return OpenForWriting(path, O_TRUNC); }

absl::StatusOr<File> File::OpenForAppending(const Path& path) {
  return OpenForWriting(path, O_APPEND);
}

absl::StatusOr<File> File::OpenForUpdating(const Path& path) { return OpenForWriting(path, 0); }

absl::StatusOr<File> File::OpenForWriting(const Path& path, int flags) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  if (descriptor < 0) return Cannot("write", path, LastError());
  return File(descriptor, path);
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return Cannot("write", path_, LastError());
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::WriteAt(int64_t offset, std::string_view bytes) {
  if (lseek(descriptor_, offset, SEEK_SET) < 0) return Cannot("write", path_, LastError());
  return Append(bytes);
}

absl::Status File::Truncate(int64_t size) {
  return ftruncate(descriptor_, size) == 0 ? absl::OkStatus() : Cannot("write", path_, LastError());
}

absl::Status File::Sync() {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : Cannot("write", path_, LastError());
}

absl::StatusOr<std::string> ReadFile(const Path& path) {
  TM_ASSIGN_OR_RETURN(const File file, File::OpenForReading(path));
  return ReadFile(file);
}

absl::StatusOr<std::string> ReadFile(const File& file) {
  const Path& path = file.path();
  struct stat status = {};
  if (fstat(file.descriptor(), &status) != 0) return CannotRead(path, LastError());
  // The size is only a first guess, because a pipe reports none.
  std::string contents(status.st_size + 1, '\0');
  size_t size = 0;
  while (true) {
    if (size == contents.size()) contents.resize(2 * size);
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(file.descriptor(), &contents[size], contents.size() - size));
    if (count < 0) return CannotRead(path, LastError());
    if (count == 0) break;
    size += count;
  }
  contents.resize(size);
  return contents;
}

absl::StatusOr<std::string> DecodeText(std::string bytes, std::string_view origin) {
  if (!utf8_range::IsStructurallyValid(bytes) || bytes.find('\0') != std::string::npos) {
    return BadInput("%s is not UTF-8 text; save it with that encoding", origin);
  }
  bytes.erase(0, bytes.size() - absl::StripPrefix(bytes, "\xEF\xBB\xBF").size());
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &bytes);
  return bytes;
}

absl::StatusOr<std::string> ReadTextFile(const Path& path) {
  TM_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
  return DecodeText(std::move(bytes), path.string());
}

absl::Status WriteFileAtomically(const Path& path, absl::FunctionRef<absl::Status(File&)> write) {
  const Path temporary = absl::StrCat(path.string(), ".", getpid(), ".partial");
  absl::Status status = WriteAndSync(temporary, write);
  if (status.ok()) status = Rename(temporary, path);
  if (!status.ok()) unlink(temporary.c_str());
  return status;
}

absl::Status WriteFileAtomically(const Path& path, std::span<const std::string_view> parts) {
  return WriteFileAtomically(path, [&](File& file) {
    for (const std::string_view part : parts) TM_RETURN_IF_ERROR(file.Append(part));
    return absl::OkStatus();
  });
}

absl::Status WriteFileAtomically(const Path& path, std::string_view contents) {
  return WriteFileAtomically(path, std::span(&contents, 1));
}

absl::Status Rename(const Path& from, const Path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return Cannot("write", to, LastError());
  TM_ASSIGN_OR_RETURN(File folder, File::OpenForReading(absolute(to).parent_path()));
  return folder.Sync();
}

absl::Status CreateFolder(const Path& path) {
  std::error_code error;
  create_directories(path, error);
  return Cannot("create the folder", path, error);
}

absl::Status RemoveRecursively(const Path& path) {
  std::error_code error;
  remove_all(path, error);
  return Cannot("remove", path, error);
}

bool IsFolder(const Path& path) {
  std::error_code unreachable;
  return is_directory(path, unreachable);
}

bool Exists(const Path& path) {
  std::error_code unreachable;
  return exists(path, unreachable);
}

bool IsWithin(const Path& path, const Path& folder) {
  std::error_code unreachable;
  const Path relative_path = std::filesystem::relative(path, folder, unreachable);
  return !relative_path.empty() && *relative_path.begin() != "..";
}

absl::StatusOr<std::vector<std::filesystem::directory_entry>> ListFolder(const Path& path) {
  std::vector<std::filesystem::directory_entry> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator it(path, error), end; it != end; it.increment(error)) {
    if (!it->path().filename().native().starts_with('.')) entries.push_back(*it);
  }
  if (error) return CannotRead(path, error);
  std::ranges::sort(entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
  return entries;
}

absl::StatusOr<Path> ResolveIgnoringCase(const Path& folder, std::string_view name) {
  if (Exists(folder / name) || !IsFolder(folder)) return folder / name;
  TM_ASSIGN_OR_RETURN(auto entries, ListFolder(folder));
  std::erase_if(entries, [&](const Path& entry) {
    return !absl::EqualsIgnoreCase(entry.filename().native(), name);
  });
  if (entries.size() > 1) {
    return BadInput("%s and %s differ only in letter case; name one of them '%s'",
                    entries[0].path().string(), entries[1].path().string(), name);
  }
  return entries.empty() ? folder / name : entries[0].path();
}

std::optional<int64_t> FreeBytes(const Path& folder) {
  struct statvfs space = {};
  if (statvfs(folder.c_str(), &space) != 0 || space.f_blocks == 0) return std::nullopt;
  return space.f_bavail * space.f_frsize;
}

absl::Status CheckStandardOutput() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::UnavailableError("cannot write to standard output");
}

}  // namespace trainmark
