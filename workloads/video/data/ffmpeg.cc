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

// The build names the pinned program, which a bundle does not carry.
std::string Program(const InputConfig& input) {
  if (!input.ffmpeg().empty()) return input.ffmpeg();
  return Exists(TRAINMARK_FFMPEG) ? TRAINMARK_FFMPEG : "ffmpeg";
}

// With the protocol named, no path passes for an option or an address.
std::string Local(const Path& file) { return "file:" + file.string(); }

// Returns its first complaint, or nothing.
absl::StatusOr<std::string> Run(const InputConfig& input, const std::vector<std::string>& words) {
  const Command command = {{Program(input), "-nostdin", "-loglevel", "error", "-xerror", "-y",
                            "-protocol_whitelist", "file"}};
  TM_ASSIGN_OR_RETURN(const Ending ending, RunProcess(command.With(words), std::chrono::hours(24)));
  if (ending.errors.starts_with("cannot start")) {
    return BadInput("%s; install ffmpeg, or name it in input.ffmpeg", LastWords(ending));
  }
  return ending.errors.empty() ? ending.failure : ending.errors.substr(0, ending.errors.find('\n'));
}

}  // namespace

absl::Status DecodeVideo(const Path& video, const InputConfig& input, const Path& raw) {
  const std::string filters = absl::StrFormat(
      "fps=%d,crop='min(iw,ih*4/3/sar)':'min(ih,iw*sar*3/4)',"
      "scale=%d:%d:flags=bilinear+accurate_rnd+full_chroma_int+bitexact",
      input.frames_per_second(), input.size(), input.size());
  TM_ASSIGN_OR_RETURN(const std::string complaint,
                      Run(input, {"-i", Local(video), "-map", "0:V:0", "-vf", filters, "-pix_fmt",
                                  "rgb24", "-f", "rawvideo", Local(raw)}));
  if (complaint.empty()) return absl::OkStatus();
  for (const int error : {ENOSPC, EDQUOT, EROFS, EFBIG}) {
    if (!absl::StrContains(complaint, std::strerror(error))) continue;
    return absl::UnavailableError(absl::StrCat("cannot write ", raw.string(), ": ",
                                               std::strerror(error),
                                               "; make room or name another --cache"));
  }
  return BadInput("%s is cut short, damaged or no video; ffmpeg says: %s", video.string(),
                  complaint);
}

absl::Status EncodeVideo(const Path& raw, ImageSize size, double frames_per_second,
                         const InputConfig& input, const Path& video) {
  // Players enlarge small frames smoothly, which hides what the model drew.
  constexpr int kShownHeight = 256;
  const int factor = 2 * ((kShownHeight / 2 + size.height - 1) / size.height);
  const std::string filters = absl::StrFormat(
      "scale=iw*%d:ih*%d:flags=neighbor,%s", factor, factor,
      video.extension() == ".gif" ? "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
                                  : "format=yuv420p");
  TM_ASSIGN_OR_RETURN(const std::string complaint,
                      Run(input, {"-f", "rawvideo", "-pixel_format", "rgb24", "-video_size",
                                  absl::StrCat(size.width, "x", size.height), "-framerate",
                                  absl::StrCat(frames_per_second), "-i", Local(raw), "-vf", filters,
                                  Local(video)}));
  if (complaint.empty()) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write ", video.string(), ": ", complaint));
}

}  // namespace trainmark::video
