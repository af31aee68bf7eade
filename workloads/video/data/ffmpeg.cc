#include "workloads/video/data/ffmpeg.h"

#include <cerrno>
#include <chrono>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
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

// Returns ffmpeg's first line of errors, or an empty string if it succeeded.
absl::StatusOr<std::string> RunFfmpeg(const InputConfig& input,
                                      const std::vector<std::string>& arguments) {
  const Command command = {{FfmpegProgram(input), "-nostdin", "-loglevel", "error", "-xerror", "-y",
                            "-protocol_whitelist", "file"}};
  TM_ASSIGN_OR_RETURN(const ProcessResult ending,
                      RunProcess(command.With(arguments), std::chrono::hours(24)));
  if (ending.errors.starts_with("cannot start")) {
    return BadInput("%s; install ffmpeg, or name it in input.ffmpeg", LastOutputLine(ending));
  }
  return ending.errors.empty() ? ending.failure : ending.errors.substr(0, ending.errors.find('\n'));
}

}  // namespace

absl::Status DecodeVideo(const Path& video, const InputConfig& input, const Path& raw) {
  const std::string filters = absl::StrFormat(
      "fps=%d,crop='min(iw,ih*4/3/sar)':'min(ih,iw*sar*3/4)',"
      "scale=%d:%d:flags=bilinear+accurate_rnd+full_chroma_int+bitexact",
      input.frames_per_second(), input.size(), input.size());
  TM_ASSIGN_OR_RETURN(const std::string error_line,
                      RunFfmpeg(input, {"-i", FileUrl(video), "-map", "0:V:0", "-vf", filters,
                                        "-pix_fmt", "rgb24", "-f", "rawvideo", FileUrl(raw)}));
  if (error_line.empty()) return absl::OkStatus();
  for (const int error : {ENOSPC, EDQUOT, EROFS, EFBIG}) {
    if (!absl::StrContains(error_line, std::strerror(error))) continue;
    return absl::UnavailableError(absl::StrCat("cannot write ", raw.string(), ": ",
                                               std::strerror(error),
                                               "; make room or name another --cache"));
  }
  return BadInput("%s is cut short, damaged or no video; ffmpeg says: %s", video.string(),
                  error_line);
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
  TM_ASSIGN_OR_RETURN(const std::string error_line,
                      RunFfmpeg(input, {"-f", "rawvideo", "-pixel_format", "rgb24", "-video_size",
                                        absl::StrCat(size.width, "x", size.height), "-framerate",
                                        absl::StrCat(frames_per_second), "-i", FileUrl(raw), "-vf",
                                        filters, FileUrl(video)}));
  if (error_line.empty()) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write ", video.string(), ": ", error_line));
}

}  // namespace trainmark::video
