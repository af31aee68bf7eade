#include "workloads/maskrcnn/data/split.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/data_cache.h"
#include "common/data/image_check.h"
#include "common/data/image_files.h"
#include "common/data/orientation.h"

namespace trainmark::maskrcnn {
namespace {

absl::StatusOr<Path> AnnotationsOf(const Path& data, std::string_view name) {
  TM_ASSIGN_OR_RETURN(const Path folder, ResolveIgnoringCase(data, "annotations"));
  return ResolveIgnoringCase(folder, absl::StrCat("instances_", name, ".json"));
}

absl::StatusOr<Image> ReadAtSize(const std::string& file, ImageSize size, ExifTag tag) {
  for (const ExifTag way : {tag, tag == ExifTag::kApply ? ExifTag::kIgnore : ExifTag::kApply}) {
    TM_ASSIGN_OR_RETURN(Image image, ReadImage(file, way));
    if (image.size() == size) return image;
  }
  return BadInput("%s has changed, and no longer has the size that its annotations give", file);
}

absl::StatusOr<std::vector<std::string>> FilesOf(const Split& split, const Path& folder) {
  std::vector<std::string> files;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    if (image.file_name.empty()) {
      return BadInput("%s: image %d has no file_name", split.name, image.id);
    }
    const Path file = folder / image.file_name;
    const Path way = file.lexically_normal().lexically_relative(folder.lexically_normal());
    if (way.empty() || *way.begin() == "..") {
      return BadInput("%s: the file_name of image %d is '%s', which is not within %s", split.name,
                      image.id, image.file_name, folder.string());
    }
    files.push_back(file);
  }
  return files;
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

absl::StatusOr<Split> OpenSplit(const Path& data, std::string_view name, bool allow_few_masks,
                                const DataCache& cache) {
  if (!IsFolder(data)) return BadInput("--data: %s is not a folder", data.string());
  const std::string dated = absl::StrCat(name, "2017");
  TM_ASSIGN_OR_RETURN(const Path plain_file, AnnotationsOf(data, name));
  TM_ASSIGN_OR_RETURN(const Path dated_file, AnnotationsOf(data, dated));
  const bool plain = Exists(plain_file);
  if (plain == Exists(dated_file)) {
    return BadInput("%s has %s annotations/instances_%s.json %s annotations/instances_%s.json",
                    data.string(), plain ? "both" : "neither", name, plain ? "and" : "nor", dated);
  }
  TM_ASSIGN_OR_RETURN(const Path folder, ResolveIgnoringCase(data, plain ? name : dated));
  Split split = {.name = plain ? plain_file : dated_file,
                 .read = [folder](const coco::AnnotatedImage& image, ExifTag tag) {
                   return ReadAtSize(folder / image.file_name, {image.width, image.height}, tag);
                 }};
  if (!IsFolder(folder)) {
    return BadInput("the images of %s belong in %s, which is not a folder", split.name,
                    folder.string());
  }
  TM_ASSIGN_OR_RETURN(split.annotations, coco::ReadAnnotations(split.name));
  TM_RETURN_IF_ERROR(CheckHasMasks(split, allow_few_masks, cache.journal));
  cache.journal.Say(absl::StrFormat("%d images and %d categories in %s",
                                    split.annotations.images.size(),
                                    split.annotations.categories.size(), split.name));

  TM_ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesOf(split, folder));
  TM_ASSIGN_OR_RETURN(split.checked, CheckImages(folder, files, cache));
  for (size_t i = 0; i < files.size(); ++i) {
    const ImageFacts& facts = split.checked.facts[i];
    const ImageSize size = {split.annotations.images[i].width, split.annotations.images[i].height};
    if (size == facts.upright || size == facts.stored) continue;
    return BadInput("%s has %dx%d pixels, and its annotations say %dx%d", files[i],
                    facts.upright.width, facts.upright.height, size.width, size.height);
  }
  return split;
}

}  // namespace trainmark::maskrcnn
