// A whole workload: it tells which arm of a spiral a point lies on. The points are generated,
// or come from train.txt and val.txt in --data, with x, y and the arm on each line.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <sstream>

#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/random.h"
#include "common/base/status_macros.h"
#include "common/data/tensor_dataset.h"
#include "common/nn/initialize.h"
#include "common/nn/linear.h"
#include "common/optim/momentum_optimizer.h"
#include "common/train/accuracy_evaluator.h"
#include "common/train/program.h"
#include "common/train/workload.h"
#include "config.pb.h"

namespace trainmark::spirals {

// `values` has x, y and the arm of each point in turn.
std::unique_ptr<Dataset> Points(const std::vector<double>& values) {
  const torch::Tensor rows = torch::tensor(values, torch::kFloat).view({-1, 3});
  return std::make_unique<TensorDataset>(TensorDataset::Tensors{
      {"xy", rows.slice(1, 0, 2)}, {"arm", rows.select(1, 2).to(torch::kLong)}});
}

std::unique_ptr<Dataset> Generate(std::string_view split, int arms) {
  std::vector<double> values;
  for (int id = 0; id < 4096; ++id) {
    RandomStream random(RandomKey(0, split), /*round=*/0, id);
    const double radius = random.Uniform(0.2, 2), arm = id % arms;
    const double angle = 2 * std::numbers::pi * arm / arms + 2 * radius + random.Normal() / 5;
    values.insert(values.end(), {radius * std::cos(angle), radius * std::sin(angle), arm});
  }
  return Points(values);
}

absl::StatusOr<std::unique_ptr<Dataset>> Read(const Path& file, int arms, bool labelled = true) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  std::vector<double> values;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    std::istringstream words{std::string(line)};
    std::vector<float> row(std::istream_iterator<float>(words), {});
    if (!labelled && row.size() == 2) row.push_back(0);
    if (!words.eof() || row.size() != 3 ||
        row[2] != std::clamp<float>(std::floor(row[2]), 0, arms - 1)) {
      return BadInput("%s: '%s' is not x, y and an arm below %d", file.string(), line, arms);
    }
    values.insert(values.end(), row.begin(), row.end());
  }
  if (values.empty()) return BadInput("%s has no points", file.string());
  return Points(values);
}

class Spirals final : public Workload {
 public:
  explicit Spirals(WorkloadContext context) : context_(std::move(context)) {
    for (const auto& named : model_.named_parameters()) {
      FillNormal(named.value(), 0.5, context_.seed, named.key());
    }
    model_.to(context_.device);
  }

  torch::nn::Module& model() override { return model_; }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    if (context_.data.empty()) return Data{GenerateData(), Generate("val", arms_)};
    Data data;
    if (splits != Splits::kValidation) {
      TM_ASSIGN_OR_RETURN(data.training, Read(context_.data / "train.txt", arms_));
    }
    TM_ASSIGN_OR_RETURN(data.validation, Read(context_.data / "val.txt", arms_));
    return data;
  }
  std::unique_ptr<Dataset> GenerateData() const override { return Generate("train", arms_); }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<MomentumOptimizer>(config_.optimizer(), model_);
  }
  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    return {{"loss", torch::cross_entropy_loss(Logits(batch), batch["arm"])}};
  }
  std::unique_ptr<Evaluator> CreateEvaluator() override {
    const auto logits = [this](const Batch& batch) { return Logits(batch); };
    return std::make_unique<AccuracyEvaluator>(context_, "arm", logits);
  }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    TM_ASSIGN_OR_RETURN(const auto points, Read(context_.data, arms_, /*labelled=*/false));
    for (int64_t i = 0; i < points->size(); ++i) {
      const Batch point = points->Load({.samples = {i}})->To(context_.device);
      TM_RETURN_IF_ERROR(emit({{"arm", Logits(point).argmax().item<int64_t>()}}));
    }
    return absl::OkStatus();
  }

 private:
  torch::Tensor Logits(const Batch& batch) const { return output_(hidden_(batch["xy"]).relu()); }

  const WorkloadContext context_;
  const SpiralsConfig config_ = context_.config.Get<SpiralsConfig>();
  const int arms_ = config_.arms();
  torch::nn::Module model_;
  const Linear hidden_ = Linear::Register(model_, "hidden", {config_.width(), 2});
  const Linear output_ = Linear::Register(model_, "output", {arms_, config_.width()});
};

}  // namespace trainmark::spirals

int main(int argc, char** argv) {
  const std::map<std::string, std::string> presets = {
#include "presets.inc"
  };
  return trainmark::RunProgram({.name = "spirals",
                                .config = trainmark::spirals::SpiralsConfig::descriptor(),
                                .presets = presets,
                                .metrics = {"accuracy"},
                                .create = trainmark::CreateWorkload<trainmark::spirals::Spirals>},
                               argc, argv);
}
