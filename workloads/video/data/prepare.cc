#include "workloads/video/data/prepare.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/base/exceptions.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/periodic.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "common/data/image_files.h"
#include "common/data/resize.h"
#include "workloads/video/data/ffmpeg.h"
#include "workloads/video/data/poses.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {
namespace {

// The name holds the format's version.
constexpr std::string_view kFolder = "video-frames-v1";
constexpr int64_t kEncodedAtOnce = 8;

// Lets `write` make the file under another name, unless some process has made it.
absl::Status Ensure(const Path& file, absl::FunctionRef<absl::Status(const Path&)> write) {
  if (Exists(file)) return absl::OkStatus();
  const Path part = file.string() + ".part";
  TM_ASSIGN_OR_RETURN(File lock, File::OpenForAppending(part));
  TM_RETURN_IF_ERROR(lock.Lock());
  if (Exists(file)) return RemoveRecursively(part);
  TM_RETURN_IF_ERROR(write(part));
  TM_RETURN_IF_ERROR(lock.Sync());
  return Rename(part, file);
}

// `row` is the shape of a frame.
Clip::Reader ReaderOf(const Path& file, const std::vector<int64_t>& row, torch::Dtype type) {
  return [=]() -> absl::StatusOr<torch::Tensor> {
    TM_ASSIGN_OR_RETURN(const MappedFile mapped, MappedFile::Open(file));
    const int64_t row_bytes = c10::multiply_integers(row) * c10::elementSize(type);
    if (mapped.contents().size() % row_bytes != 0) {
      return BadInput("%s is damaged; remove it, and it is made again", file.string());
    }
    std::vector<int64_t> shape = row;
    shape.insert(shape.begin(), mapped.contents().size() / row_bytes);
    return torch::from_blob(
        const_cast<char*>(mapped.contents().data()), shape, [mapped](void*) {}, type);
  };
}

absl::Status WriteFrames(std::span<const Path> images, int size, const Path& raw) {
  TM_ASSIGN_OR_RETURN(File file, File::Create(raw));
  std::string frame(int64_t{3} * size * size, '\0');
  for (const Path& path : images) {
    TM_ASSIGN_OR_RETURN(Image image, ReadImage(path));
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

// The published data sets each have a unit of their own.
double SpacingOf(const Source& source, const InputConfig& input) {
  static const std::map<std::string, double> published = {{"go_stanford", 0.12},
                                                          {"recon", 0.25},
                                                          {"sacson", 0.255},
                                                          {"scand", 0.38},
                                                          {"tartan_drive", 0.72}};
  if (input.has_spacing()) return input.spacing();
  const auto found = published.find(source.poses.parent_path().parent_path().filename());
  return found == published.end() ? 0.25 : found->second;
}

absl::StatusOr<torch::Tensor> ReadPoses(const Source& source, const InputConfig& input) {
  const bool pickled = absl::EqualsIgnoreCase(source.poses.extension().string(), ".pkl");
  TM_ASSIGN_OR_RETURN(const std::string bytes, (pickled ? ReadFile : ReadTextFile)(source.poses));
  absl::StatusOr<std::vector<Pose>> poses = (pickled ? ParsePickledPoses : ParsePoseTable)(bytes);
  TM_RETURN_IF_ERROR(At(source.poses.string(), poses.status()));
  if (poses->size() != source.frames.size()) {
    return BadInput("%s has %d poses, for the %d frames beside it", source.poses.string(),
                    poses->size(), source.frames.size());
  }
  const double spacing = SpacingOf(source, input);
  return torch::from_blob(poses->data(), {std::ssize(*poses), 3}, torch::kDouble) /
         torch::tensor({spacing, spacing, 1.0}, torch::kDouble);
}

// Where the cache has a source's frames, and what tells them apart wherever the source lies.
struct Place {
  Path file;
  std::string identity;
};

Place PlaceOf(const Source& source, const Preparation& how) {
  const InputConfig& input = how.config.input();
  Sha256 key, identity;
  key.Add(absl::StrCat(input.size(), " ", source.frames.empty() ? input.frames_per_second() : 0));
  for (const Path& file : source.frames.empty() ? std::vector{source.path} : source.frames) {
    struct stat status = {};
    stat(file.c_str(), &status);
    key.Add(absl::StrCat("\n", file.string(), "\n", status.st_size, " ", status.st_mtim.tv_sec, " ",
                         status.st_mtim.tv_nsec));
    identity.Add(absl::StrCat(status.st_size, " "));
  }
  return {how.cache / kFolder / (key.Finish() + ".rgb"), identity.Finish()};
}

absl::StatusOr<Clip> Decode(const Source& source, const Place& place, const InputConfig& input) {
  Clip clip = {.name = source.name,
               .identity = place.identity,
               .pixels = ReaderOf(place.file, {input.size(), input.size(), 3}, torch::kByte)};
  if (!source.poses.empty()) {
    TM_ASSIGN_OR_RETURN(clip.poses, ReadPoses(source, input));
  }
  TM_RETURN_IF_ERROR(Ensure(place.file, [&](const Path& raw) {
    return source.frames.empty() ? DecodeVideo(source.path, input, raw)
                                 : WriteFrames(source.frames, input.size(), raw);
  }));
  TM_ASSIGN_OR_RETURN(const torch::Tensor pixels, clip.pixels());
  clip.frames = pixels.size(0);
  if (!source.frames.empty() && clip.frames != std::ssize(source.frames)) {
    return BadInput("%s is damaged; remove it, and it is made again", place.file.string());
  }
  return clip;
}

absl::Status AddLatents(const Place& place, const Preparation& how, Clip& clip) {
  const Path file = Path(place.file).replace_extension(how.codec.digest() + ".latents");
  TM_RETURN_IF_ERROR(Ensure(file, [&](const Path& part) -> absl::Status {
    TM_ASSIGN_OR_RETURN(File out, File::Create(part));
    TM_ASSIGN_OR_RETURN(const torch::Tensor pixels, clip.pixels());
    for (int64_t first = 0; first < clip.frames; first += kEncodedAtOnce) {
      const torch::Tensor some = pixels.slice(0, first, first + kEncodedAtOnce).to(how.device);
      const torch::Tensor latents = how.codec.vae()->Encode(ScalePixels(some)).cpu().contiguous();
      TM_RETURN_IF_ERROR(out.Append(ToRaw(latents).bytes));
    }
    return absl::OkStatus();
  }));
  const Shape shape(how.config);
  clip.latents = ReaderOf(file, {2 * shape.channels, shape.side, shape.side}, torch::kFloat);
  clip.identity += how.codec.digest();
  TM_ASSIGN_OR_RETURN(const torch::Tensor latents, clip.latents());
  if (latents.size(0) == clip.frames) return absl::OkStatus();
  return BadInput("%s is damaged; remove it, and it is made again", file.string());
}

}  // namespace

absl::StatusOr<std::vector<Clip>> Prepare(std::span<const Source> sources, const Preparation& how) {
  if (how.cache.empty()) return BadInput("HOME is not set, so name a folder with --cache");
  TM_RETURN_IF_ERROR(CreateFolder(how.cache / kFolder));
  const int64_t count = std::ssize(sources);
  const auto in_turn = [&](int64_t i) {
    return (i + count * how.shard.rank / how.shard.world_size) % count;
  };
  std::atomic<int64_t> decoded = 0, encoded = 0;
  const Periodic report(std::chrono::seconds(10), [&] {
    how.journal.Say(absl::StrFormat("%s: %d of %d clips", decoded < count ? "decoding" : "encoding",
                                    decoded < count ? decoded.load() : encoded.load(), count));
  });

  std::vector<Place> places(count);
  std::vector<absl::StatusOr<Clip>> results(count, Clip());
  std::atomic<bool> failed = false;
  ParallelFor(count, [&](int64_t turn) {
    if (failed) return;
    const int64_t i = in_turn(turn);
    places[i] = PlaceOf(sources[i], how);
    results[i] = CatchExceptions([&] { return Decode(sources[i], places[i], how.config.input()); });
    if (!results[i].ok()) failed = true;
    ++decoded;
  });
  std::vector<Clip> clips(count);
  for (int64_t i = 0; i < count; ++i) {
    TM_ASSIGN_OR_RETURN(clips[i], std::move(results[i]));
  }
  for (; how.codec.vae() != nullptr && encoded < count; ++encoded) {
    TM_RETURN_IF_ERROR(AddLatents(places[in_turn(encoded)], how, clips[in_turn(encoded)]));
  }
  return clips;
}

}  // namespace trainmark::video
