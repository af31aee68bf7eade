#include "workloads/maskrcnn/data/split.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/data_cache.h"
#include "common/data/holdout.h"
#include "common/data/image_check.h"
#include "common/data/image_files.h"
#include "common/data/orientation.h"
#include "workloads/maskrcnn/data/layout.h"

namespace trainmark::maskrcnn {
namespace {

absl::StatusOr<Path> FileOfSplit(const Path& data, const AnnotationFiles& files, bool training) {
  if (!training && !files.validation.empty()) return files.validation;
  if (!files.training.empty()) return files.training;
  return BadInput(
      "%s has only the validation split %s; training needs annotations such as "
      "annotations/instances_train.json",
      data.string(), files.validation.string());
}

// Roboflow and labelme put a placeholder, which has no objects, before the real categories.
absl::StatusOr<coco::Annotations> ReadWithoutPlaceholder(const Path& file) {
  TM_ASSIGN_OR_RETURN(coco::Annotations annotations, coco::ReadAnnotations(file));
  const std::optional<int> first = annotations.CategoryIndex({0});
  if (!first || absl::StartsWithIgnoreCase(file.filename().native(), "instances_") ||
      (file.filename() != "_annotations.coco.json" &&
       annotations.categories[*first].name != "_background_")) {
    return annotations;
  }
  for (const coco::AnnotatedImage& image : annotations.images) {
    if (std::ranges::count(image.objects, 0, &coco::Object::category_id) > 0) return annotations;
  }
  annotations.categories.erase(annotations.categories.begin() + *first);
  return annotations;
}

absl::StatusOr<Image> ReadAtSize(const std::string& file, ImageSize size, ExifTag tag) {
  for (const ExifTag way : {tag, tag == ExifTag::kApply ? ExifTag::kIgnore : ExifTag::kApply}) {
    TM_ASSIGN_OR_RETURN(Image image, ReadImage({file}, way));
    if (image.size() == size) return image;
  }
  return BadInput("%s has changed, and no longer has the size that its annotations give", file);
}

Path FileOf(const coco::AnnotatedImage& image, const ImageFolder& folder) {
  return folder.path / (folder.is_flat ? Path(image.file_name).filename() : Path(image.file_name));
}

absl::StatusOr<std::vector<ImageFile>> FilesOf(const Split& split, const ImageFolder& folder) {
  std::vector<ImageFile> files;
  std::map<Path, std::string_view> names;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    if (image.file_name.empty()) {
      return BadInput("%s: image %v has no file_name", split.name, image.id);
    }
    const Path file = FileOf(image, folder);
    if (!IsBelow(file, folder.path)) {
      return BadInput("%s: the file_name of image %v is '%s', which is not within %s", split.name,
                      image.id, image.file_name, folder.path.string());
    }
    if (folder.is_flat &&
        names.try_emplace(file, image.file_name).first->second != image.file_name) {
      return BadInput("%s: '%s' and '%s' are not there, and %s cannot be both", split.name,
                      names[file], image.file_name, file.string());
    }
    files.push_back({file});
  }
  return files;
}

absl::Status CheckSizes(const Split& split, std::span<const ImageFile> files) {
  std::vector<std::string> problems;
  for (size_t i = 0; i < files.size(); ++i) {
    const ImageFacts& facts = split.checked.facts[i];
    const ImageSize size = {split.annotations.images[i].width, split.annotations.images[i].height};
    if (size == facts.upright || size == facts.stored) continue;
    problems.push_back(absl::StrFormat("%s has %dx%d pixels, and its annotations say %dx%d",
                                       files[i].name, facts.upright.width, facts.upright.height,
                                       size.width, size.height));
  }
  return RefuseImages(problems);
}

// Keeps either the images that are held out for validation, or the others.
absl::Status KeepOneSide(bool training, double share, Split& split, Journal& journal) {
  std::vector<coco::AnnotatedImage> images = std::exchange(split.annotations.images, {});
  const std::vector<ImageFacts> facts = std::exchange(split.checked.facts, {});
  std::vector<std::string> names;
  std::vector<int64_t> has_objects;
  for (const coco::AnnotatedImage& image : images) {
    names.push_back(Path(image.file_name).filename());
    has_objects.push_back(image.objects.empty() ? 0 : 1);
  }
  const std::vector<bool> held_out = ChooseHeldOut(names, has_objects, share);
  for (size_t i = 0; i < images.size(); ++i) {
    if (held_out[i] == training) continue;
    split.annotations.images.push_back(std::move(images[i]));
    split.checked.facts.push_back(facts[i]);
  }
  if (split.annotations.images.empty()) {
    return BadInput(
        "%s has no validation split, and holding out %g of its %d images leaves none for %s",
        split.name, share, images.size(), training ? "training" : "validation");
  }
  if (training) return absl::OkStatus();
  journal.Say(
      absl::StrFormat("the data has no validation split, so %d of its %d images are held out; see "
                      "input.validation_share",
                      split.annotations.images.size(), images.size()));
  return absl::OkStatus();
}

absl::Status CheckHasMasks(const Split& split, bool allow_few, Journal& journal) {
  int64_t with = 0;
  int64_t without = 0;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    for (const coco::Object& object : image.objects)
      ++(object.segmentation.empty() ? without : with);
  }
  if (with == 0) {
    return BadInput("%s has %s, and Mask R-CNN needs masks", split.name,
                    without == 0 ? "no objects" : "only boxes");
  }
  if (without > with && !allow_few) {
    return BadInput(
        "%d of the %d objects in %s have only a box; give them masks, or add allow.odd_data=true",
        without, with + without, split.name);
  }
  if (without > 0) {
    journal.Say(absl::StrFormat(
        "warning: %d objects in %s have only a box; they teach no mask, and no mask finds them",
        without, split.name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<coco::Category>> ReadCategories(const Path& data) {
  TM_ASSIGN_OR_RETURN(const AnnotationFiles found, FindAnnotationFiles(data));
  TM_ASSIGN_OR_RETURN(const Path file, FileOfSplit(data, found, /*training=*/true));
  TM_ASSIGN_OR_RETURN(const coco::Annotations annotations, ReadWithoutPlaceholder(file));
  return annotations.categories;
}

absl::StatusOr<Split> OpenSplit(const Path& data, bool training, const SplitOptions& options,
                                const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(const AnnotationFiles found, FindAnnotationFiles(data));
  TM_ASSIGN_OR_RETURN(const Path file, FileOfSplit(data, found, training));
  Split split = {.name = file};
  TM_ASSIGN_OR_RETURN(split.annotations, ReadWithoutPlaceholder(file));
  for (coco::AnnotatedImage& image : split.annotations.images) {
    for (coco::Object& object : image.objects) object.crowd &= !options.crowds_are_objects;
  }
  TM_RETURN_IF_ERROR(CheckHasMasks(split, options.allow_few_masks, cache.journal));
  TM_ASSIGN_OR_RETURN(const ImageFolder folder, FindImageFolder(data, file, split.annotations));
  split.read = [folder](const coco::AnnotatedImage& image, ExifTag tag) {
    return ReadAtSize(FileOf(image, folder), {image.width, image.height}, tag);
  };
  TM_ASSIGN_OR_RETURN(const std::vector<ImageFile> files, FilesOf(split, folder));
  // The check is remembered for each annotation file, since both splits may share a folder.
  TM_ASSIGN_OR_RETURN(split.checked, CheckImages(file, files, cache));
  TM_RETURN_IF_ERROR(CheckSizes(split, files));
  if (found.validation.empty())
    TM_RETURN_IF_ERROR(KeepOneSide(training, options.validation_share, split, cache.journal));
  cache.journal.Say(absl::StrFormat(
      "%d images and %d categories for %s in %s", split.annotations.images.size(),
      split.annotations.categories.size(), training ? "training" : "validation", split.name));
  return split;
}

}  // namespace trainmark::maskrcnn
