#include "workloads/maskrcnn/data/dataset.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "workloads/maskrcnn/data/targets.h"

namespace trainmark::maskrcnn {

DetectionDataset::DetectionDataset(std::shared_ptr<const Split> split, MaskRcnnConfig config,
                                   Labels labels, const Options& options)
    : split_(std::move(split)),
      config_(std::move(config)),
      labels_(std::move(labels)),
      options_(options) {
  const bool all = !options.augmentation || config_.input().keep_empty_images();
  for (int index = 0; const coco::AnnotatedImage& image : split_->annotations.images) {
    const auto usable = [&](const coco::Object& one) {
      return IsUsable(one, image, config_.model());
    };
    if (all || std::ranges::any_of(image.objects, usable)) image_indices_.push_back(index);
    ++index;
  }
  if (!options.augmentation) {
    std::ranges::stable_partition(image_indices_, [&](int index) { return !IsPortraitAt(index); });
  }
}

std::string DetectionDataset::Fingerprint() const {
  Sha256 digest;
  digest.Add(Labels::ToText(split_->annotations.categories));
  for (const coco::AnnotatedImage& image : split_->annotations.images) {
    digest.Add(
        absl::StrCat(image.id, " ", image.width, " ", image.height, " ", image.file_name, "\n"));
    for (const coco::Object& object : image.objects) {
      const double facts[] = {1.0 * object.category_id, object.box.left,   object.box.top,
                              object.box.width,         object.box.height, object.area,
                              object.crowd ? 1.0 : 0.0};
      digest.Add({reinterpret_cast<const char*>(facts), sizeof facts});
    }
  }
  return digest.Finish();
}

std::string DetectionDataset::ContentDigest() const {
  Sha256 digest;
  digest.Add(split_->checked.Digest());
  for (const coco::AnnotatedImage& image : split_->annotations.images) {
    for (const coco::Object& object : image.objects) {
      for (const coco::Polygon& polygon : object.segmentation.polygons) {
        digest.Add(absl::StrCat(polygon.size(), " ")).Add(BytesOf(std::span(polygon)));
      }
      digest.Add(object.segmentation.runs).Add("\n");
    }
  }
  return digest.Finish();
}

std::vector<int> DetectionDataset::Groups() const {
  std::vector<int> groups;
  groups.reserve(image_indices_.size());
  for (const int index : image_indices_) groups.push_back(IsPortraitAt(index) ? 1 : 0);
  return groups;
}

absl::StatusOr<Batch> DetectionDataset::Load(const BatchIds& ids) const {
  const InputConfig& input = config_.input();
  std::vector<Scene> scenes;
  for (const int64_t sample : ids.samples) {
    const coco::AnnotatedImage& annotated = ImageAt(image_indices_[sample]);
    TM_ASSIGN_OR_RETURN(Image image, split_->read(annotated, options_.tag));
    const ImageSize size = image.size();
    Scene& scene = scenes.emplace_back(image_indices_[sample], std::move(image),
                                       InputTransform{size, ScaledSize(size, input)});
    if (!options_.augmentation) continue;
    RandomStream random(*options_.augmentation, ids.epoch, image_indices_[sample]);
    scene.transform.mirrored = random.Chance(0.5) && input.mirror();
    scene.transform.size = ScaledSize(size, input, 1 - random.Uniform(0, input.shrink()));
    scene.targets = TargetsOf(annotated, scene.transform, config_.model());
  }
  return MakeBatch(scenes, config_, labels_, options_.shapes);
}

}  // namespace trainmark::maskrcnn
