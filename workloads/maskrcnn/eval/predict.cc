#include "workloads/maskrcnn/eval/predict.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/files.h"
#include "common/base/status_macros.h"
#include "common/data/image_check.h"
#include "common/data/image_files.h"
#include "common/data/image_listing.h"
#include "common/data/png.h"
#include "common/device/precision.h"
#include "common/train/run/output_folder.h"
#include "workloads/maskrcnn/data/batcher.h"
#include "workloads/maskrcnn/data/coco/results.h"
#include "workloads/maskrcnn/eval/drawing.h"
#include "workloads/maskrcnn/eval/font.h"
#include "workloads/maskrcnn/eval/placed_detections.h"

namespace trainmark::maskrcnn {
namespace {

Json Describe(const PlacedDetection& detection, const Labels& labels) {
  const coco::Category* category = labels.CategoryOf(detection.label);
  return {{"class", detection.label},
          {"category_id", category != nullptr ? category->id.ToJson() : Json()},
          {"label", category != nullptr ? Json(category->name) : Json()},
          {"score", detection.score},
          {"bbox", coco::ToJson(detection.box)},
          {"segmentation", coco::ToJson(detection.mask)}};
}

void NoteIllegibleLabel(const Labels& labels, int classes, const Font& font, Journal& journal) {
  for (int label = 1; label < classes; ++label) {
    const coco::Category* category = labels.CategoryOf(label);
    if (category == nullptr || font.CanDraw(category->name)) continue;
    journal.Say(absl::StrFormat(
        "note: the font cannot draw '%s', so the pictures say 'class %d'; see predict.font",
        category->name, label));
  }
}

}  // namespace

absl::Status PredictImages(const MaskRcnn& model, const MaskRcnnConfig& config,
                           const Labels& labels, const WorkloadContext& context,
                           absl::FunctionRef<absl::Status(const Json&)> emit) {
  TM_ASSIGN_OR_RETURN(const std::vector<ImageFile> files,
                      ListImagesToPredict(context.data, context.data_cache()));
  TM_ASSIGN_OR_RETURN(const Font font, Font::Open(config.predict().font()));
  NoteIllegibleLabel(labels, config.model().classes(), font, context.journal);
  const Path root = IsFolder(context.data) ? context.data : context.data.parent_path();
  TM_RETURN_IF_ERROR(CheckImages(context.data, files, context.data_cache()).status());
  TM_ASSIGN_OR_RETURN(const Path folder, ClaimOutputFolder(context, "pictures"));
  for (const ImageFile& source : files) {
    const std::string& file = source.name;
    TM_ASSIGN_OR_RETURN(Image image, ReadImage(source));
    const ImageSize size = image.size();
    Scene scene = {0, std::move(image), {size, ScaledSize(size, config.input())}};
    const Batch batch =
        MakeBatch({&scene, 1}, config, labels, ShapesFor(context.device)).To(context.device);
    const Detections detections = model.Detect(batch);
    if (!detections.finite.item<bool>()) return NonFiniteOutputError(file);
    std::vector<PlacedDetection> placed =
        PlaceOnImages(detections, batch, Geometry(config.model().geometry()));
    std::erase_if(placed, [&](const PlacedDetection& one) {
      return one.score < config.predict().min_score();
    });
    DrawDetections(placed, labels, font, scene.image);

    // The original extension is kept, so that a.jpg and a.png get different pictures.
    Path picture = folder / Path(file).lexically_relative(root);
    picture += ".png";
    TM_RETURN_IF_ERROR(CreateFolder(picture.parent_path()));
    TM_RETURN_IF_ERROR(WriteFileAtomically(picture, EncodePng(scene.image.row(0), size)));
    Json objects = Json::array();
    for (const PlacedDetection& detection : placed) objects.push_back(Describe(detection, labels));
    TM_RETURN_IF_ERROR(emit({{"file", file}, {"picture", picture.string()}, {"objects", objects}}));
  }
  context.journal.Say(absl::StrCat("pictures are in ", folder.string()));
  return absl::OkStatus();
}

}  // namespace trainmark::maskrcnn
