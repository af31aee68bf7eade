#include "workloads/dlrm/data/prepare.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/file_lock.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/text_format.h"
#include "common/data/data_cache.h"
#include "common/data/file_stamp.h"
#include "common/data/source_digest.h"
#include "common/logging/progress_line.h"
#include "workloads/dlrm/data/prepared_writer.h"
#include "workloads/dlrm/data/text_reader.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kCommitIntervalMs = 5000;

absl::StatusOr<std::vector<std::string>> StampsOf(std::span<const Part> parts,
                                                  const DataCache& cache) {
  std::vector<std::string> stamps;
  for (const Part& part : parts) {
    TM_ASSIGN_OR_RETURN(const std::string digest, DigestSources({&part.text, 1}, cache));
    stamps.push_back(CacheKey(absl::StrCat(static_cast<int>(part.role), " ", digest)));
  }
  return stamps;
}

Path FolderFor(std::string_view prefix, std::string_view sources, const PreparedManifest& settings,
               const Path& cache) {
  const std::string key =
      CacheKey(absl::StrCat(settings.renumbered(), " ", settings.id_modulus(), " ", sources));
  return cache / kPreparedFolders / absl::StrCat(prefix, key);
}

// The first release named a folder after its sources' paths, sizes and modification times. Such a
// folder is still valid if no source has changed in any way since the folder was completed.
std::optional<Path> FindFolderOfFirstRelease(std::span<const Part> parts,
                                             const PreparedManifest& settings, const Path& cache) {
  std::vector<std::string> stamps;
  int64_t changed_ns = 0;
  for (const Part& part : parts) {
    changed_ns = std::max(changed_ns, FileStamp::Of(part.text).value_or(FileStamp()).changed_ns);
    stamps.push_back(CacheKey(absl::StrCat(
        canonical(part.text).string(), "\n", static_cast<int>(part.role), " ", file_size(part.text),
        " ", last_write_time(part.text).time_since_epoch().count())));
  }
  const Path folder = FolderFor("", absl::StrJoin(stamps, " "), settings, cache);
  const absl::StatusOr<FileStamp> finished = FileStamp::Of(folder / kManifestFile);
  return finished.ok() && finished->modified_ns >= changed_ns ? std::optional(folder)
                                                              : std::nullopt;
}

// One attempt to fill a prepared folder.
class Preparation {
 public:
  Preparation(std::span<const Part> parts, const Path& folder, PreparedWriter& writer,
              Journal& journal)
      : parts_(parts), folder_(folder), writer_(writer), journal_(journal) {
    for (const Part& part : parts) total_bytes_ += file_size(part.text);
  }

  absl::Status Run(std::span<const std::string> stamps) {
    const PreparedManifest& manifest = writer_.manifest();
    if (first_row_ > 0)
      journal_.Say(absl::StrFormat("preparing: going on after row %d", first_row_));
    std::vector<int64_t> rows;
    for (int i = 0; i < std::ssize(parts_); ++i) {
      const bool is_new = i == manifest.sources_size();
      if (is_new) writer_.BeginSource(stamps[i]);
      if (is_new || (i + 1 == manifest.sources_size() && manifest.has_place())) {
        TM_RETURN_IF_ERROR(Convert(parts_[i].text));
      }
      finished_bytes_ += file_size(parts_[i].text);
      rows.push_back(manifest.sources(i).rows() - (i == 0 ? 0 : manifest.sources(i - 1).rows()));
    }
    TM_RETURN_IF_ERROR(writer_.Complete(SplitRows(parts_, rows)));
    journal_.Say(absl::StrFormat("prepared %d rows in %s  %.0f rows/s", writer_.rows(),
                                 FormatDuration(seconds()), rows_per_second()));
    return absl::OkStatus();
  }

 private:
  absl::Status Convert(const Path& source) {
    TM_ASSIGN_OR_RETURN(TextReader reader, TextReader::Open(source));
    if (!reader.labelled()) {
      return BadInput(
          "%s has no labels, which would be the first of 40 fields or a column named label; only "
          "predict takes that",
          source.string());
    }
    if (const PreparedManifest& manifest = writer_.manifest(); manifest.has_place()) {
      TM_RETURN_IF_ERROR(reader.Seek({manifest.place().bytes(), manifest.place().lines()}));
    }
    while (true) {
      TM_ASSIGN_OR_RETURN(const std::span<Row> rows, reader.Read());
      if (rows.empty()) break;
      TM_RETURN_IF_ERROR(writer_.Append(rows, reader.place()));
      if (NowMilliseconds() < next_commit_ms_) continue;
      TM_RETURN_IF_ERROR(
          CommitAndReport((finished_bytes_ + reader.stored_bytes_read()) / total_bytes_));
    }
    writer_.EndSource();
    return writer_.Commit();
  }

  // `share` is the fraction of the text's bytes that has been read. It is used to estimate the
  // remaining time and disk space.
  absl::Status CommitAndReport(double share) {
    TM_RETURN_IF_ERROR(writer_.Commit());
    next_commit_ms_ = NowMilliseconds() + kCommitIntervalMs;
    const double rows_left = writer_.rows() * (1 / share - 1);
    const double bytes_left = rows_left * sizeof(Row);
    if (const double free = std::filesystem::space(folder_).available; bytes_left > free) {
      return BadInput(
          "preparing needs about %s more in %s, which has %s free; make room or name another "
          "--cache",
          FormatBytes(bytes_left), folder_.string(), FormatBytes(free));
    }
    journal_.Say(absl::StrFormat(
        "preparing: %.0f%%  %d rows  %.0f rows/s  ETA %s  %s of disk in all", 100 * share,
        writer_.rows(), rows_per_second(), FormatDuration(rows_left / rows_per_second()),
        FormatBytes(writer_.rows() * sizeof(Row) + bytes_left)));
    return absl::OkStatus();
  }

  double seconds() const { return (NowMilliseconds() - start_ms_ + 1) / 1000.0; }
  double rows_per_second() const { return (writer_.rows() - first_row_) / seconds(); }

  const std::span<const Part> parts_;
  const Path& folder_;
  PreparedWriter& writer_;
  Journal& journal_;
  const int64_t first_row_ = writer_.rows();
  const int64_t start_ms_ = NowMilliseconds();
  int64_t next_commit_ms_ = 0;
  double total_bytes_ = 0;
  double finished_bytes_ = 0;
};

// Adds to `manifest` the progress that an earlier attempt left in `work`, up to the first source
// that has changed since then.
absl::StatusOr<PreparedManifest> WithEarlierProgress(const Path& work,
                                                     std::span<const std::string> stamps,
                                                     PreparedManifest manifest) {
  if (!Exists(work / kManifestFile)) return manifest;
  TM_ASSIGN_OR_RETURN(const PreparedManifest stored, ReadManifest(work));
  for (size_t i = 0; const PreparedManifest::Source& source : stored.sources()) {
    if (i == stamps.size() || source.stamp() != stamps[i++]) return manifest;
    *manifest.add_sources() = source;
  }
  if (stored.has_place()) *manifest.mutable_place() = stored.place();
  return manifest;
}

// Prepares the data in `work`, and then renames `work` to `folder`.
absl::Status BuildPreparedFolder(const Path& folder, const Path& work, std::span<const Part> parts,
                                 std::span<const std::string> stamps,
                                 const PreparedManifest& settings, Journal& journal) {
  TM_RETURN_IF_ERROR(CreateFolder(work.parent_path()));
  TM_ASSIGN_OR_RETURN(const auto lock, FileLock::Await(work.string() + ".lock", [&] {
                        journal.Say("waiting for another process to prepare the data");
                      }));
  if (Exists(folder)) return absl::OkStatus();
  TM_RETURN_IF_ERROR(CreateFolder(work));
  TM_ASSIGN_OR_RETURN(const PreparedManifest manifest, WithEarlierProgress(work, stamps, settings));
  TM_ASSIGN_OR_RETURN(PreparedWriter writer, PreparedWriter::Open(work, manifest));
  absl::Status status = Preparation(parts, work, writer, journal).Run(stamps);
  // `folder` may be a dangling symbolic link, which would block the rename.
  if (status.ok()) status = RemoveRecursively(folder);
  if (status.ok()) return Rename(work, folder);
  if (writer.rows() > 0) journal.Say(absl::StrCat("the next attempt goes on from ", work.string()));
  return status;
}

}  // namespace

PreparedManifest SettingsOf(const InputConfig& input) {
  PreparedManifest settings;
  settings.set_format_version(kPreparedFormatVersion);
  settings.set_renumbered(input.ids() == InputConfig::renumbered);
  settings.set_id_modulus(settings.renumbered() ? input.id_modulus() : 0);
  return settings;
}

absl::StatusOr<PreparedFolder> Prepare(std::span<const Part> parts, const InputConfig& input,
                                       const DataCache& cache) {
  if (cache.root.empty()) return BadInput("HOME is not set, so name a folder with --cache");
  const PreparedManifest settings = SettingsOf(input);
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> stamps, StampsOf(parts, cache));
  Path folder = FolderFor("", absl::StrJoin(stamps, " "), settings, cache.root);
  // The cache is checked before taking the lock, so that a complete cache may be read-only.
  const std::optional<Path> former =
      Exists(folder) ? std::nullopt : FindFolderOfFirstRelease(parts, settings, cache.root);
  if (former) {
    std::error_code read_only;
    create_directory_symlink(former->filename(), folder, read_only);
    folder = *former;
  } else if (!Exists(folder)) {
    // The work folder is named after a path, not after the contents. So when the user fixes a bad
    // row, the progress on the earlier files is kept.
    const Path work =
        FolderFor("unfinished-", canonical(parts[0].text).string(), settings, cache.root);
    TM_RETURN_IF_ERROR(BuildPreparedFolder(folder, work, parts, stamps, settings, cache.journal));
  }
  if (is_symlink(folder)) folder = canonical(folder);
  cache.journal.Say(absl::StrCat("prepared data ", folder.string()));
  return PreparedFolder::Open(folder);
}

}  // namespace trainmark::dlrm
