// Decodes and encodes each source once, into the cache.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_PREPARE_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_PREPARE_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/data/data_cache.h"
#include "common/data/orientation.h"
#include "common/samplers/shard.h"
#include "workloads/video/config.pb.h"
#include "workloads/video/data/clip.h"
#include "workloads/video/data/sources.h"
#include "workloads/video/model/codec.h"

namespace trainmark::video {

struct Preparation {
  const VideoConfig& config;
  const Codec& codec;  // With a VAE, the clips get latents.
  torch::Device device;
  Path data;  // Where the sources were found.
  DataCache cache;
  Shard shard;                    // Each rank starts at another source, and so they share the work.
  ExifTag tag = ExifTag::kApply;  // For a trajectory's frames.
};

// A clip for each source. What the cache has of it is kept, so an interruption loses little. A
// source is known by its contents, so it may be moved or touched.
absl::StatusOr<std::vector<Clip>> Prepare(std::span<const Source> sources, const Preparation& how);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_PREPARE_H_
