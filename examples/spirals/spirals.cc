// A whole workload: it tells which arm of a spiral a point lies on. The points are generated,
// or come from train.txt and val.txt in --data, with x, y and the arm on each line.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <sstream>

#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/random.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "common/metrics/top_k.h"
#include "common/nn/initialize.h"
#include "common/optim/momentum_optimizer.h"
#include "common/train/program.h"
#include "common/train/workload.h"
#include "config.pb.h"
#include "torch/nn/modules/linear.h"

namespace trainmark::spirals {

// A row of x, y and arm for each point.
struct Points final : Dataset {
  explicit Points(const std::vector<double>& all)
      : rows(torch::tensor(all, torch::kFloat).view({-1, 3})) {}

  int64_t size() const override { return rows.size(0); }
  std::string Fingerprint() const override { return Sha256().Add(ToRaw(rows).bytes).Finish(); }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override {
    const torch::Tensor samples = torch::tensor(ids.samples, torch::kLong);
    const torch::Tensor some = rows.index_select(0, samples);
    return Batch{samples, {{"xy", some.slice(1, 0, 2)}, {"arm", some.select(1, 2).to(at::kLong)}}};
  }

  const torch::Tensor rows;
};

std::unique_ptr<Points> Generate(std::string_view split, int arms) {
  std::vector<double> all;
  for (int id = 0; id < 4096; ++id) {
    RandomStream random(RandomKey(0, split), /*round=*/0, id);
    const double radius = random.Uniform(0.2, 2), arm = id % arms;
    const double angle = 2 * std::numbers::pi * arm / arms + 2 * radius + random.Normal() / 5;
    all.insert(all.end(), {radius * std::cos(angle), radius * std::sin(angle), arm});
  }
  return std::make_unique<Points>(all);
}

absl::StatusOr<std::unique_ptr<Points>> Read(const Path& file, int arms, bool labelled = true) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  std::vector<double> all;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    std::istringstream words{std::string(line)};
    std::vector<float> row(std::istream_iterator<float>(words), {});
    if (!labelled && row.size() == 2) row.push_back(0);
    if (!words.eof() || row.size() != 3 ||
        row[2] != std::clamp<float>(std::floor(row[2]), 0, arms - 1)) {
      return BadInput("%s: '%s' is not x, y and an arm from 0 to %d, with spaces between",
                      file.string(), line, arms - 1);
    }
    all.insert(all.end(), row.begin(), row.end());
  }
  if (all.empty()) return BadInput("%s has no points", file.string());
  return std::make_unique<Points>(all);
}

class Spirals final : public Workload {
 public:
  explicit Spirals(const WorkloadContext& context)
      : context_(context),
        config_(context.config.Get<SpiralsConfig>()),
        hidden_(model_.register_module("hidden", torch::nn::Linear(2, config_.width()))),
        output_(
            model_.register_module("output", torch::nn::Linear(config_.width(), config_.arms()))) {
    for (const auto& named : model_.named_parameters()) {
      FillNormal(named.value(), 0.5, context.seed, named.key());
    }
    model_.to(context.device);
  }

  torch::nn::Module& model() override { return model_; }

  absl::StatusOr<Data> OpenData(Splits splits) override {
    if (context_.data.empty()) return Data{GenerateData(), Generate("val", config_.arms())};
    Data data;
    if (splits != Splits::kValidation) {
      TM_ASSIGN_OR_RETURN(data.training, Read(context_.data / "train.txt", config_.arms()));
    }
    TM_ASSIGN_OR_RETURN(data.validation, Read(context_.data / "val.txt", config_.arms()));
    return data;
  }
  std::unique_ptr<Dataset> GenerateData() const override {
    return Generate("train", config_.arms());
  }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<MomentumOptimizer>(config_.optimizer(), model_);
  }
  Losses ComputeLosses(const Batch& batch, const StepState& /*step*/) override {
    return {{"loss", torch::cross_entropy_loss(Logits(batch["xy"]), batch["arm"])}};
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override { return std::make_unique<Scorer>(*this); }
  Json Accuracy(const Metrics& metrics) const override { return metrics.at("accuracy"); }

  absl::Status Predict(absl::FunctionRef<absl::Status(const Json&)> emit) override {
    TM_ASSIGN_OR_RETURN(const auto points, Read(context_.data, config_.arms(), /*labelled=*/false));
    const torch::Tensor logits = Logits(points->rows.slice(1, 0, 2).to(context_.device));
    for (const torch::Tensor& arm : logits.argmax(1).cpu().unbind()) {
      TM_RETURN_IF_ERROR(emit({{"arm", arm.item<int64_t>()}}));
    }
    return absl::OkStatus();
  }

 private:
  struct Scorer final : Evaluator {
    explicit Scorer(Spirals& workload) : of(workload), accuracy({1}, of.context_.device) {}

    void Add(const Batch& batch) override { accuracy.Add(of.Logits(batch["xy"]), batch["arm"]); }
    absl::StatusOr<Metrics> Finish() override {
      return Metrics{{"accuracy", accuracy.Compute(of.context_.communicator)[0]}};
    }

    Spirals& of;
    TopKAccuracy accuracy;
  };

  torch::Tensor Logits(const torch::Tensor& xy) { return output_(hidden_(xy).relu()); }

  const WorkloadContext context_;
  const SpiralsConfig config_;
  torch::nn::Module model_;
  torch::nn::Linear hidden_;
  torch::nn::Linear output_;
};

}  // namespace trainmark::spirals

int main(int argc, char** argv) {
  return trainmark::RunProgram({.name = "spirals",
                                .config = trainmark::spirals::SpiralsConfig::descriptor(),
                                .presets =
                                    {
#include "presets.inc"
                                    },
                                .metrics = {"accuracy"},
                                .create = trainmark::CreateWorkload<trainmark::spirals::Spirals>},
                               argc, argv);
}
