#include "workloads/maskrcnn/eval/predict.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/status_macros.h"
#include "common/data/image_check.h"
#include "common/data/image_files.h"
#include "common/data/png.h"
#include "common/device/precision.h"
#include "common/train/run/output_folder.h"
#include "workloads/maskrcnn/data/batcher.h"
#include "workloads/maskrcnn/data/coco/results.h"
#include "workloads/maskrcnn/eval/drawing.h"
#include "workloads/maskrcnn/eval/placed_detections.h"

namespace trainmark::maskrcnn {
namespace {

Json Describe(const PlacedDetection& detection, const Labels& labels) {
  const coco::Category* category = labels.CategoryOf(detection.label);
  return {{"class", detection.label},
          {"category_id", category != nullptr ? Json(category->id) : Json()},
          {"label", category != nullptr ? Json(category->name) : Json()},
          {"score", detection.score},
          {"bbox", coco::ToJson(detection.box)},
          {"segmentation", coco::ToJson(detection.mask)}};
}

}  // namespace

absl::Status PredictImages(const MaskRcnn& model, const MaskRcnnConfig& config,
                           const Labels& labels, const WorkloadContext& context,
                           absl::FunctionRef<absl::Status(const Json&)> emit) {
  TM_ASSIGN_OR_RETURN(const std::vector<std::string> files, ListImagesToPredict(context.data));
  const bool many = IsFolder(context.data);
  TM_RETURN_IF_ERROR(CheckImages(context.data, files, context.data_cache()).status());
  TM_ASSIGN_OR_RETURN(const Path folder, ClaimOutputFolder(context, "pictures"));
  for (const std::string& file : files) {
    TM_ASSIGN_OR_RETURN(Image image, ReadImage(file));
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
    DrawDetections(placed, labels, scene.image);

    // The original extension is kept, so that a.jpg and a.png get different pictures.
    Path picture =
        folder / (many ? Path(file).lexically_relative(context.data) : Path(file).filename());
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
