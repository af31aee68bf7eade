// Turns sources into clips. Each source is decoded once, and encoded once by the VAE if there is
// one. The results are stored in the cache.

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

struct PrepareOptions {
  const VideoConfig& config;
  const Codec& codec;  // If the codec has a VAE, the clips get latents.
  torch::Device device;
  Path data;  // Where the sources were found.
  DataCache cache;
  Shard shard;  // Each rank starts at a different source, so that the ranks share the work.
  // Whether to apply the EXIF orientation of a trajectory's images.
  ExifTag tag = ExifTag::kApply;
};

// Returns one clip per source. Finished sources stay in the cache, so an interruption loses little
// work. A source is identified by its contents, so moving or touching it does not invalidate the
// cache.
absl::StatusOr<std::vector<Clip>> Prepare(std::span<const Source> sources,
                                          const PrepareOptions& options);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_PREPARE_H_
