#include "workloads/video/data/prepare.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/periodic.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "common/data/file_stamp.h"
#include "common/data/image_files.h"
#include "common/data/resize.h"
#include "common/data/source_digest.h"
#include "common/logging/progress_line.h"
#include "workloads/video/data/ffmpeg.h"
#include "workloads/video/data/frame_file.h"
#include "workloads/video/data/poses.h"
#include "workloads/video/data/robots.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {
namespace {

// The suffix is the version of the cache's format.
constexpr std::string_view kFolder = "video-frames-v2";
constexpr int64_t kEncodeBatchSize = 8;

absl::Status WriteFrames(std::span<const Path> images, int size, ExifTag tag, const Path& raw) {
  TM_ASSIGN_OR_RETURN(File file, File::Create(raw));
  std::string frame(int64_t{3} * size * size, '\0');
  for (const Path& path : images) {
    TM_ASSIGN_OR_RETURN(Image image, ReadImage({path}, tag));
    const ImageSize whole = image.size();
    const int width = std::min(whole.width, whole.height * 4 / 3);
    const int height = std::clamp(whole.width * 3 / 4, 1, whole.height);
    image.Crop({(whole.width - width) / 2, (whole.height - height) / 2, width, height});
    Resize(image, {0, 0, 1.0 * width, 1.0 * height}, {size, size}, {},
           reinterpret_cast<uint8_t*>(frame.data()));
    TM_RETURN_IF_ERROR(file.Append(frame));
  }
  return absl::OkStatus();
}

// Returns an index into kRobots.
int64_t RobotOf(const Source& source, const InputConfig& input) {
  std::string set = source.poses.lexically_normal().parent_path().parent_path().filename();
  if (set == "tartan" && input.published_layout()) set = "tartan_drive";
  const auto* found = std::ranges::find(kRobots, set, &Robot::folder);
  return found == kRobots.end() ? 0 : found - kRobots.begin();
}

absl::StatusOr<torch::Tensor> ReadPoses(const Source& source, const InputConfig& input) {
  const bool pickled = absl::EqualsIgnoreCase(source.poses.extension().string(), ".pkl");
  TM_ASSIGN_OR_RETURN(const std::string bytes,
                      pickled ? ReadFile(source.poses) : ReadTextFile(source.poses));
  absl::StatusOr<std::vector<Pose>> poses = (pickled ? ParsePickledPoses : ParsePoseTable)(bytes);
  TM_RETURN_IF_ERROR(At(source.poses.string(), poses.status()));
  if (poses->size() != source.frames.size()) {
    return BadInput("%s has %d poses, for the %d frames beside it", source.poses.string(),
                    poses->size(), source.frames.size());
  }
  const double spacing =
      input.has_spacing() ? input.spacing() : kRobots[RobotOf(source, input)].spacing;
  return torch::from_blob(poses->data(), {std::ssize(*poses), 3}, torch::kDouble) /
         torch::tensor({spacing, spacing, 1.0}, torch::kDouble);
}

std::vector<Path> FilesOf(const Source& source) {
  return source.frames.empty() ? std::vector{source.path} : source.frames;
}

std::string SettingsOf(const Source& source, const InputConfig& input) {
  return absl::StrCat(input.size(), " ", source.frames.empty() ? input.frames_per_second() : 0);
}

// Returns Clip::identity and Clip::content_digest, separated by a space.
absl::StatusOr<std::string> Identify(const Source& source, const DataCache& cache) {
  const std::vector<Path> files = FilesOf(source);
  TM_ASSIGN_OR_RETURN(const std::string content_digest, DigestSources(files, cache));
  Sha256 sizes;
  for (const Path& file : files) sizes.Add(absl::StrCat(file_size(file), " "));
  return absl::StrCat(sizes.Finish(), " ", content_digest);
}

absl::StatusOr<std::vector<std::string>> IdentifyAll(std::span<const Source> sources,
                                                     const PrepareOptions& options) {
  const auto identify = [&]() -> absl::StatusOr<std::string> {
    std::vector<absl::StatusOr<std::string>> results(sources.size());
    ParallelFor(sources.size(), [&](int64_t i) {
      results[i] = CatchExceptions([&] { return Identify(sources[i], options.cache); });
    });
    std::string lines;
    for (const absl::StatusOr<std::string>& result : results) {
      TM_RETURN_IF_ERROR(result.status());
      absl::StrAppend(&lines, *result, "\n");
    }
    return lines;
  };
  std::string names;
  for (const Source& source : sources)
    absl::StrAppend(&names, source.name, " ", source.frames.size(), "\n");
  TM_ASSIGN_OR_RETURN(const std::string lines,
                      OncePerJob(options.cache, options.data, names, identify));
  return std::vector<std::string>(absl::StrSplit(lines, '\n', absl::SkipEmpty()));
}

Path FramesPath(const Source& source, const Clip& clip, const PrepareOptions& options) {
  const bool as_stored = options.tag == ExifTag::kIgnore && !source.frames.empty();
  return options.cache.root / kFolder /
         (CacheKey(SettingsOf(source, options.config.input()) + clip.content_digest +
                   (as_stored ? " as stored" : "")) +
          ".rgb");
}

absl::StatusOr<Clip> Decode(const Source& source, std::string_view identified,
                            const PrepareOptions& options) {
  const InputConfig& input = options.config.input();
  const std::pair<std::string, std::string> digests = absl::StrSplit(identified, ' ');
  Clip clip = {.name = source.name, .identity = digests.first, .content_digest = digests.second};
  if (!source.poses.empty()) {
    TM_ASSIGN_OR_RETURN(clip.poses, ReadPoses(source, input));
    clip.robot = RobotOf(source, input);
  }
  const Path frames = FramesPath(source, clip, options);
  const FrameFile file(frames, {input.size(), input.size(), 3}, torch::kByte);
  // The note on a damaged video is kept beside its frames, so that every run repeats it.
  const Path note_file = frames.string() + ".note";
  const auto decode = [&](const Path& raw) -> absl::Status {
    if (!source.frames.empty()) return WriteFrames(source.frames, input.size(), options.tag, raw);
    TM_ASSIGN_OR_RETURN(const std::string note, DecodeVideo(source.path, input, raw));
    return note.empty() ? absl::OkStatus() : WriteCacheRecord(note_file, note);
  };
  TM_ASSIGN_OR_RETURN(clip.frames, file.Ensure(options.cache, decode));
  if (const std::optional<std::string> note = ReadCacheRecord(note_file)) {
    options.cache.journal.Say(absl::StrCat("note: ", source.path.string(), " ", *note));
  }
  clip.pixels = file;
  return clip;
}

// Reuses latents from version 1 of the cache, because they are slow to compute. That version has no
// checksums, so the latents are linked only if its frames equal the newly decoded ones and all
// their values are finite and nonzero. Returns whether `link` was created.
bool LinkLatentsOfVersion1(const Source& source, const Clip& clip, const PrepareOptions& options,
                           const Path& link) {
  const Path folder = options.cache.root / "video-frames-v1";
  if (!IsFolder(folder)) return false;
  Sha256 key;
  key.Add(SettingsOf(source, options.config.input()));
  for (const Path& file : FilesOf(source)) {
    const FileStamp stamp = FileStamp::Of(file).value_or(FileStamp());
    key.Add(absl::StrCat("\n", file.string(), "\n", stamp.bytes, " ",
                         stamp.modified_ns / 1'000'000'000, " ",
                         stamp.modified_ns % 1'000'000'000));
  }
  const std::string stem = folder / key.Finish();
  const Path latents = absl::StrCat(stem, ".", options.codec.digest(), ".latents");
  const auto map = [](const Path& file) { return MappedFile::Open(file).value_or(MappedFile()); };
  const MappedFile stored = map(latents);
  const Shape shape(options.config);
  const std::vector<int64_t> sizes = {clip.frames, 2, shape.channels * shape.side * shape.side};
  if (stored.contents().empty() ||
      stored.contents().size() != c10::multiply_integers(sizes) * sizeof(float) ||
      map(stem + ".rgb").contents() != map(FramesPath(source, clip, options)).contents()) {
    return false;
  }
  const torch::Tensor values = torch::from_blob(const_cast<char*>(stored.contents().data()), sizes);
  if (!(values.isfinite() & (values != 0)).all().item<bool>()) return false;
  std::error_code error;
  create_hard_link(latents, link, error);
  return !error;
}

// Counts frames for the report of progress, which another thread makes.
struct EncodingProgress {
  std::string Describe() const {
    const double seconds = (NowMilliseconds() - start_ms) / 1000.0;
    const int64_t done = encoded + cached;
    return absl::StrFormat(
        "encoding: %d of %d frames  ETA %s", done, total.load(),
        encoded == 0 ? "unknown" : FormatDuration(seconds * (total - done) / encoded));
  }

  std::atomic<int64_t> total = 0;
  std::atomic<int64_t> start_ms = 0;
  std::atomic<int64_t> encoded = 0;
  std::atomic<int64_t> cached = 0;  // The frames whose latents were already there.
};

absl::Status AddLatents(const Source& source, const PrepareOptions& options, Clip& clip,
                        EncodingProgress& progress) {
  const Shape shape(options.config);
  const FrameFile file(
      FramesPath(source, clip, options).replace_extension(options.codec.digest() + ".latents"),
      {2 * shape.channels, shape.side, shape.side}, torch::kFloat);
  const auto encode = [&](const Path& part) -> absl::Status {
    if (LinkLatentsOfVersion1(source, clip, options, part)) return absl::OkStatus();
    TM_ASSIGN_OR_RETURN(File out, File::Create(part));
    for (int64_t first = 0; first < clip.frames; first += kEncodeBatchSize) {
      TM_ASSIGN_OR_RETURN(
          const torch::Tensor some,
          clip.pixels(torch::arange(first, std::min(first + kEncodeBatchSize, clip.frames))));
      const torch::Tensor latents =
          options.codec.vae()->Encode(ScalePixels(some.to(options.device))).cpu().contiguous();
      TM_RETURN_IF_ERROR(out.Append(ToRaw(latents).bytes));
      progress.encoded += some.size(0);
    }
    return absl::OkStatus();
  };
  const int64_t encoded_before = progress.encoded;
  TM_RETURN_IF_ERROR(file.Ensure(options.cache, encode).status());
  if (progress.encoded == encoded_before) progress.cached += clip.frames;
  clip.latents = file;
  clip.identity += options.codec.digest();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Clip>> Prepare(std::span<const Source> sources,
                                          const PrepareOptions& options) {
  TM_RETURN_IF_ERROR(options.cache.Folder(kFolder).status());
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> identified, IdentifyAll(sources, options));
  const int64_t count = std::ssize(sources);
  const auto in_turn = [&](int64_t i) {
    return (i + count * options.shard.rank / options.shard.world_size) % count;
  };
  std::atomic<int64_t> decoded = 0;
  EncodingProgress encoding;
  const PeriodicTask report(std::chrono::seconds(10), [&] {
    options.cache.journal.Say(
        encoding.start_ms > 0 ? encoding.Describe()
                              : absl::StrFormat("decoding: %d of %d clips", decoded.load(), count));
  });

  std::vector<absl::StatusOr<Clip>> results(count, Clip());
  std::atomic<bool> failed = false;
  ParallelFor(count, [&](int64_t turn) {
    if (failed) return;
    const int64_t i = in_turn(turn);
    results[i] = CatchExceptions([&] { return Decode(sources[i], identified[i], options); });
    if (!results[i].ok()) failed = true;
    ++decoded;
  });
  std::vector<Clip> clips(count);
  for (int64_t i = 0; i < count; ++i) {
    TM_ASSIGN_OR_RETURN(clips[i], std::move(results[i]));
  }
  if (options.codec.vae() == nullptr) return clips;
  for (const Clip& clip : clips) encoding.total += clip.frames;
  encoding.start_ms = NowMilliseconds();
  for (int64_t turn = 0; turn < count; ++turn) {
    TM_RETURN_IF_ERROR(AddLatents(sources[in_turn(turn)], options, clips[in_turn(turn)], encoding));
  }
  return clips;
}

}  // namespace trainmark::video
