#include "workloads/video/data/generated.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "common/base/random.h"
#include "workloads/video/data/noise.h"
#include "workloads/video/model/shape.h"

namespace trainmark::video {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
constexpr double kView = 48;  // The side of a frame, in the same unit as the poses.

torch::Tensor RandomWalk(RandomStream random, int frames) {
  const torch::Tensor poses = torch::empty({frames, 3}, torch::kDouble);
  auto rows = poses.accessor<double, 2>();
  for (int axis = 0; axis < 3; ++axis) {
    double value = random.Uniform(0, kFullTurn);
    for (int i = 0; i < frames; ++i) {
      rows[i][axis] = value;
      value += random.Normal() * (axis == 2 ? 0.02 : 1.5);
    }
  }
  return poses;
}

// Each colour channel is a plane wave. The camera's forward direction is up in the frame.
torch::Tensor RenderFrames(RandomStream random, const torch::Tensor& poses, int size) {
  const torch::Tensor pixels = torch::empty({poses.size(0), size, size, 3}, torch::kByte);
  auto levels = pixels.accessor<uint8_t, 4>();
  const auto rows = poses.accessor<double, 2>();
  for (int colour = 0; colour < 3; ++colour) {
    const double heading = random.Uniform(0, kFullTurn);
    const double frequency = kFullTurn / (kView * random.Uniform(0.8, 1.4));
    const double phase = random.Uniform(0, kFullTurn);
    for (int64_t i = 0; i < poses.size(0); ++i) {
      const double centre = rows[i][0] * std::cos(heading) + rows[i][1] * std::sin(heading);
      const double ahead = kView / size * std::cos(heading - rows[i][2]);
      const double left = kView / size * std::sin(heading - rows[i][2]);
      for (int y = 0; y < size; ++y) {
        for (int x = 0; x < size; ++x) {
          const double along = centre + (size / 2.0 - y) * ahead + (size / 2.0 - x) * left;
          levels[i][y][x][colour] = 128 + 110 * std::sin(frequency * along + phase);
        }
      }
    }
  }
  return pixels;
}

}  // namespace

std::vector<Clip> GenerateScenes(std::string_view split, int count, const VideoConfig& config) {
  const RandomKey key(0, split);
  std::vector<Clip> clips;
  clips.reserve(count);
  for (int i = 0; i < count; ++i) {
    const torch::Tensor poses = RandomWalk({key, 0, i}, config.generated().frames());
    clips.push_back(
        {.name = absl::StrCat(split, " ", i),
         .identity = "generated",
         .frames = poses.size(0),
         .pixels =
             [=, size = config.input().size()](const torch::Tensor& frame_indices) {
               return RenderFrames({key, 1, i}, poses, size).index_select(0, frame_indices);
             },
         .poses = poses});
  }
  return clips;
}

std::vector<Clip> GenerateNoise(const VideoConfig& config) {
  constexpr int kClips = 256;
  constexpr int kWindowsInEach = 16;
  const Shape shape(config);
  const int size = config.input().size();
  const int frames = config.model().context_frames() + kWindowsInEach + config.input().margin() - 1;
  RandomStream random(RandomKey(0, "timing"), 0, 0);
  const bool latent = config.model().space() == ModelConfig::latents;
  const torch::Tensor values =
      latent ? RandomNormals(random, {frames, 2 * shape.channels, shape.side, shape.side}) / 2
             : (128 + 40 * RandomNormals(random, {frames, size, size, 3}))
                   .clamp(0, 255)
                   .to(torch::kByte);
  Clip clip = {.frames = frames, .poses = RandomWalk(random, frames)};
  (latent ? clip.latents : clip.pixels) = [values](const torch::Tensor& frame_indices) {
    return values.index_select(0, frame_indices);
  };
  return std::vector(kClips, clip);
}

}  // namespace trainmark::video
