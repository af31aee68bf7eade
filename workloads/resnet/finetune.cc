#include "workloads/resnet/finetune.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/backbone_weights.h"
#include "common/checkpoint/published_files.h"
#include "common/checkpoint/weights.h"
#include "common/config/text_format.h"
#include "common/train/run/run.pb.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/data/splits.h"

namespace trainmark::resnet {

absl::StatusOr<std::vector<std::string>> AdaptForFinetuning(const Config& config,
                                                            const Purpose& purpose,
                                                            const DataCache& cache) {
  std::vector<std::string> assignments;
  if (!config.Get<ResNetConfig>().finetune()) return assignments;
  const RunRecord run = config.Get<RunConfig>().run();
  int size = config.Get<ResNetConfig>().input().size();
  if (!run.weights().empty()) {
    TM_ASSIGN_OR_RETURN(const StoredState resnet, OpenResNet(run.weights(), cache.journal));
    TM_ASSIGN_OR_RETURN(const BackboneOrigin origin, OriginOf(resnet, run.weights()));
    assignments = AssignmentsFor(origin);
    if (const auto saved = resnet.texts().find(kConfigText); saved != resnet.texts().end()) {
      ResNetConfig trained;
      TM_RETURN_IF_ERROR(ParseTextProto(saved->second, run.weights(), UnknownKeys::kSkip, trained));
      if (trained.input().has_size()) size = trained.input().size();
    }
    if (const auto head = resnet.ShapeOf("fc.bias"); head && head->size() == 1) {
      assignments.push_back(absl::StrCat("model.classes=", head->front()));
    }
  }
  if (!run.data().empty() && (purpose.produces_weights || run.weights().empty())) {
    TM_ASSIGN_OR_RETURN(const std::vector<std::string> classes, FindClasses(run.data(), cache));
    assignments.push_back(absl::StrCat("model.classes=", classes.size()));
    // Enlarged sevenfold, thumbnails are too blurred for pretrained features. The two sizes are
    // those of Kolesnikov et al., "Big Transfer" (2020).
    TM_ASSIGN_OR_RETURN(const bool thumbnails, AreImagesSmallerThan(96, run.data(), cache));
    if (thumbnails) size = std::min(size, 128);
  }
  assignments.push_back(absl::StrCat("input.size=", size));
  return assignments;
}

absl::StatusOr<std::vector<std::string>> PublishedClasses(const Path& weights) {
  TM_ASSIGN_OR_RETURN(Json config, ReadJsonBesideWeights(weights, "config.json"));
  Json& names = config["id2label"];
  std::vector<std::string> classes;
  while (names.is_object() && names[absl::StrCat(classes.size())].is_string()) {
    classes.push_back(names[absl::StrCat(classes.size())]);
  }
  return classes;
}

}  // namespace trainmark::resnet
