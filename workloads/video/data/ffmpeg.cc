#include "workloads/video/data/ffmpeg.h"

#include <cerrno>
#include <chrono>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::video {
namespace {

// TRAINMARK_FFMPEG is the path of the build's pinned ffmpeg. A bundle does not include that
// program, so it falls back to the PATH.
std::string FfmpegProgram(const InputConfig& input) {
  if (!input.ffmpeg().empty()) return input.ffmpeg();
  return Exists(TRAINMARK_FFMPEG) ? TRAINMARK_FFMPEG : "ffmpeg";
}

// The explicit protocol keeps ffmpeg from taking a path for an option or a URL.
std::string FileUrl(const Path& file) { return "file:" + file.string(); }

// Returns the errno of a full or read-only disk that `message` mentions, or 0.
int WriteErrorIn(std::string_view message) {
  for (const int error : {ENOSPC, EDQUOT, EROFS, EFBIG}) {
    if (absl::StrContains(message, std::strerror(error))) return error;
  }
  return 0;
}

struct FfmpegReport {
  bool succeeded;
  std::string first_error = {};  // Damage that ffmpeg got past also counts.
  // Such as "160 packets read (25000 bytes); 152 frames decoded; 0 decode errors".
  std::string input_counts = {};
};

absl::StatusOr<FfmpegReport> RunFfmpeg(const InputConfig& input,
                                       const std::vector<std::string>& arguments) {
  const Command command = {{FfmpegProgram(input), "-nostdin", "-nostats", "-hide_banner",
                            "-loglevel", "level+verbose", "-y", "-protocol_whitelist", "file"}};
  TM_ASSIGN_OR_RETURN(const ProcessResult ending,
                      RunProcess(command.With(arguments), std::chrono::hours(24)));
  if (ending.errors.starts_with("cannot start")) {
    return BadInput("%s; install ffmpeg, or name it in input.ffmpeg", LastOutputLine(ending));
  }
  FfmpegReport report = {ending.failure.empty()};
  for (const std::string_view line : absl::StrSplit(ending.errors, '\n')) {
    for (const std::string_view level : {"[error] ", "[fatal] "}) {
      const size_t at = line.find(level);
      // A failure to write comes after any damage, and matters more.
      if (at != line.npos && (report.first_error.empty() || WriteErrorIn(line) != 0))
        report.first_error = line.substr(at + level.size());
    }
    if (const size_t at = line.find("(video): ");
        at != line.npos && absl::StrContains(line, "frames decoded")) {
      report.input_counts =
          absl::StripSuffix(absl::StripAsciiWhitespace(line.substr(line.find(' ', at))), ";");
    }
  }
  if (report.first_error.empty()) report.first_error = ending.failure;
  return report;
}

}  // namespace

absl::StatusOr<std::string> DecodeVideo(const Path& video, const InputConfig& input,
                                        const Path& raw) {
  const std::string filters = absl::StrFormat(
      "fps=%d,crop='min(iw,ih*4/3/sar)':'min(ih,iw*sar*3/4)',"
      "scale=%d:%d:flags=bilinear+accurate_rnd+full_chroma_int+bitexact",
      input.frames_per_second(), input.size(), input.size());
  TM_ASSIGN_OR_RETURN(
      const FfmpegReport report,
      RunFfmpeg(input, {"-max_error_rate", "1", "-i", FileUrl(video), "-map", "0:V:0", "-vf",
                        filters, "-pix_fmt", "rgb24", "-f", "rawvideo", FileUrl(raw)}));
  if (report.first_error.empty()) return "";
  if (const int error = WriteErrorIn(report.first_error); error != 0) {
    return absl::UnavailableError(absl::StrCat("cannot write ", raw.string(), ": ",
                                               std::strerror(error),
                                               "; make room or name another --cache"));
  }
  const int64_t frames =
      report.succeeded ? file_size(raw) / (int64_t{3} * input.size() * input.size()) : 0;
  if (frames == 0) {
    return BadInput("%s is cut short, damaged or no video; ffmpeg says: %s", video.string(),
                    report.first_error);
  }
  return absl::StrFormat(
      "is cut short or damaged; what decodes is used, which spans %g s, and any gap in it stands "
      "still; ffmpeg says: %s (%s)",
      1.0 * frames / input.frames_per_second(), report.first_error, report.input_counts);
}

absl::Status EncodeVideo(const Path& raw, ImageSize size, double frames_per_second,
                         const InputConfig& input, const Path& video) {
  // Enlarge small frames by repeating pixels. A player would interpolate, which blurs the
  // prediction.
  constexpr int kShownHeight = 256;
  const int factor = 2 * ((kShownHeight / 2 + size.height - 1) / size.height);
  const std::string filters = absl::StrFormat(
      "scale=iw*%d:ih*%d:flags=neighbor,%s", factor, factor,
      video.extension() == ".gif" ? "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
                                  : "format=yuv420p");
  TM_ASSIGN_OR_RETURN(const FfmpegReport report,
                      RunFfmpeg(input, {"-f", "rawvideo", "-pixel_format", "rgb24", "-video_size",
                                        absl::StrCat(size.width, "x", size.height), "-framerate",
                                        absl::StrCat(frames_per_second), "-i", FileUrl(raw), "-vf",
                                        filters, FileUrl(video)}));
  if (report.first_error.empty()) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("cannot write ", video.string(), ": ", report.first_error));
}

}  // namespace trainmark::video
