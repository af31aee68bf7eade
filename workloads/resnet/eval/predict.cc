#include "workloads/resnet/eval/predict.h"

#include <cmath>
#include <memory>

#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/device/precision.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "workloads/resnet/config.pb.h"
#include "workloads/resnet/data/image_dataset.h"

namespace trainmark::resnet {

absl::Status PredictClasses(const Classifier& classify, const std::vector<ImageFile>& files,
                            const std::vector<std::string>& classes, const WorkloadContext& context,
                            absl::FunctionRef<absl::Status(const Json&)> emit) {
  const InputConfig input = context.config.Get<ResNetConfig>().input();
  const ImageDataset images({.files = files}, input, {}, context.device, context.journal);
  const DistributedSampler sampler(std::make_shared<SequentialSampler>(images.size()),
                                   context.config.Get<RunConfig>().evaluation().samples_per_rank(),
                                   {}, LastBatch::kShort);
  for (Loader loader(images, sampler, {0, sampler.steps_per_epoch(), context.loader_threads});
       !loader.done();) {
    TM_ASSIGN_OR_RETURN(const Batch batch, loader.Next());
    const auto [probability, best] = classify(batch.To(context.device)).softmax(1).cpu().max(1);
    for (int64_t i = 0; i < batch.size(); ++i) {
      const auto index = best[i].item<int64_t>();
      const std::string& file = files[batch.ids[i].item<int64_t>()].name;
      if (!std::isfinite(probability[i].item<double>())) return NonFiniteOutputError(file);
      TM_RETURN_IF_ERROR(emit({{"file", file},
                               {"class", index},
                               {"label", index < classes.size() ? Json(classes[index]) : Json()},
                               {"probability", probability[i].item<double>()}}));
    }
  }
  return absl::OkStatus();
}

}  // namespace trainmark::resnet
