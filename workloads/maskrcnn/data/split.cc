#include "workloads/maskrcnn/data/split.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/image_files.h"

namespace trainmark::maskrcnn {
namespace {

absl::StatusOr<Path> AnnotationsOf(const Path& data, std::string_view name) {
  TM_ASSIGN_OR_RETURN(const Path folder, InAnyCase(data, "annotations"));
  return InAnyCase(folder, absl::StrCat("instances_", name, ".json"));
}

absl::Status CheckHasMasks(const Split& split, Journal& journal) {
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
  if (without > 0) {
    journal.Say(absl::StrFormat(
        "warning: %d objects in %s have only a box; they teach no mask, and no mask finds them",
        without, split.name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Split> OpenSplit(const Path& data, std::string_view name, const Path& cache,
                                Journal& journal) {
  if (!IsFolder(data)) return BadInput("--data: %s is not a folder", data.string());
  const std::string dated = absl::StrCat(name, "2017");
  TM_ASSIGN_OR_RETURN(const Path plain_file, AnnotationsOf(data, name));
  TM_ASSIGN_OR_RETURN(const Path dated_file, AnnotationsOf(data, dated));
  const bool plain = Exists(plain_file);
  if (plain == Exists(dated_file)) {
    return BadInput("%s has %s annotations/instances_%s.json %s annotations/instances_%s.json",
                    data.string(), plain ? "both" : "neither", name, plain ? "and" : "nor", dated);
  }
  TM_ASSIGN_OR_RETURN(const Path folder, InAnyCase(data, plain ? name : dated));
  Split split = {.name = plain ? plain_file : dated_file,
                 .read = [folder](const coco::AnnotatedImage& image) {
                   return ReadImage(folder / image.file_name, {{image.width, image.height}});
                 }};
  if (!IsFolder(folder)) {
    return BadInput("the images of %s belong in %s, which is not a folder", split.name,
                    folder.string());
  }
  TM_ASSIGN_OR_RETURN(split.annotations, coco::ReadAnnotations(split.name));
  TM_RETURN_IF_ERROR(CheckHasMasks(split, journal));
  std::vector<std::string> files;
  std::vector<ImageSize> sizes;
  for (const coco::AnnotatedImage& image : split.annotations.images) {
    if (image.file_name.empty()) {
      return BadInput("%s: image %d has no file_name", split.name, image.id);
    }
    files.push_back(folder / image.file_name);
    sizes.push_back({image.width, image.height});
  }
  TM_RETURN_IF_ERROR(CheckImages(files, cache, journal, sizes));
  return split;
}

}  // namespace trainmark::maskrcnn
