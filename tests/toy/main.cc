// A workload that fits a line to points in next to no time, and goes wrong on request. It shows
// what the trainer does, apart from any model.

#include <atomic>
#include <memory>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "common/base/files.h"
#include "common/optim/momentum_optimizer.h"
#include "common/train/evaluator.h"
#include "common/train/loss.h"
#include "common/train/program.h"
#include "common/train/workload.h"
#include "tests/toy/config.pb.h"
#include "tests/toy/fast_paths.h"
#include "torch/types.h"

namespace trainmark::toy {
namespace {

constexpr int64_t kValidationSamples = 25;

constexpr char kTiny[] = R"(
  global_batch_size: 12
  precision: fp32
  threads: 1
  schedule { steps: 80 peak_learning_rate: 0.01 decay: constant }
  target { metric: "error" at_most: 0.01 }
)";

class Fault {
 public:
  Fault(FaultConfig config, int rank) : config_(std::move(config)), rank_(rank) {}

  bool Strikes(FaultConfig::Kind kind, int64_t step = 0) const {
    return config_.kind() == kind && config_.rank() == rank_ && step >= config_.step();
  }

  void Delay(FaultConfig::Kind kind, int64_t step = 0) const {
    if (Strikes(kind, step)) absl::SleepFor(absl::Seconds(config_.seconds()));
  }

 private:
  const FaultConfig config_;
  const int rank_;
};

// On the line y = 2x + 1.
class Points final : public Dataset {
 public:
  Points(int64_t size, int groups, Fault fault)
      : size_(size), groups_(groups), fault_(std::move(fault)) {}

  int64_t size() const override { return size_; }
  std::string Fingerprint() const override { return absl::StrCat(size_); }

  std::vector<int> Groups() const override {
    std::vector<int> groups(groups_ > 0 ? size_ : 0);
    for (int i = 0; i < groups.size(); ++i) groups[i] = i % groups_;
    return groups;
  }

  absl::StatusOr<Batch> Load(const BatchIds& ids) const override {
    fault_.Delay(FaultConfig::slow_input, ++loads_);
    const torch::Tensor samples = torch::tensor(ids.samples, torch::kLong);
    const torch::Tensor x = samples.sin();
    return Batch{samples, {{"x", x}, {"y", 2 * x + 1}, {"items", samples.square() % 7}}};
  }

 private:
  const int64_t size_;
  const int groups_;
  const Fault fault_;
  mutable std::atomic<int64_t> loads_ = 0;
};

class Toy final : public Workload {
 public:
  explicit Toy(const WorkloadContext& context)
      : communicator_(context.communicator),
        config_(context.config.Get<ToyConfig>()),
        fault_(config_.fault(), communicator_.shard().rank),
        line_(model_.register_parameter("line", torch::zeros(2))) {}

  torch::nn::Module& model() override { return model_; }

  void AddWeights(State& state) override {
    const auto [rank, ranks] = communicator_.shard();
    const int64_t rows = config_.ballast();
    const int64_t first = rows * rank / ranks;
    state.Add(model_);
    state.Add("ballast", torch::arange(first, rows * (rank + 1) / ranks), {{first, rows}});
  }

  absl::StatusOr<Data> OpenData(Splits /*splits*/) override {
    fault_.Delay(FaultConfig::slow_data);
    return Data{std::make_unique<Points>(config_.samples(), config_.groups(), fault_),
                GenerateData()};
  }

  std::unique_ptr<Dataset> GenerateData() const override {
    return std::make_unique<Points>(kValidationSamples, 0, Fault({}, 0));
  }

  Optimizers CreateOptimizers() override {
    return OneOptimizer<MomentumOptimizer>(MomentumOptimizerConfig(), model_);
  }

  Losses ComputeLosses(const Batch& batch, const StepState& state) override {
    const torch::Tensor errors = Errors(batch);
    // Lowering "slope" would spoil the fit.
    Losses losses = {{"fit", errors.square().mean()},
                     {"penalty", 1e-4 * line_.square().sum()},
                     {"slope", Loss::LoggedOnly(line_[0])},
                     {"unbounded", Loss::LoggedOnly(torch::full({}, INFINITY))}};
    if (config_.counted_loss()) {
      losses["items"] = Loss::Sum((errors.square() * batch["items"]).sum(), "items");
    }
    // What follows waits for the device, which a graph cannot.
    if (config_.fault().kind() == FaultConfig::none && !config_.has_trace()) return losses;
    if (!state.apply.item<bool>()) return losses;

    const int64_t step = state.step.item<int64_t>() + 1;
    if (config_.has_trace()) Trace(step, batch.ids);
    fault_.Delay(FaultConfig::slow_step, step);
    if (fault_.Strikes(FaultConfig::other_loss, step)) losses["other"] = losses["fit"];
    if (fault_.Strikes(FaultConfig::infinite_loss, step))
      losses["fit"] = losses["fit"].value + INFINITY;
    if (fault_.Strikes(FaultConfig::exception, step)) throw std::runtime_error("as requested");
    return losses;
  }

  std::unique_ptr<Evaluator> CreateEvaluator() override {
    return std::make_unique<ErrorEvaluator>(*this);
  }

 private:
  class ErrorEvaluator final : public Evaluator {
   public:
    explicit ErrorEvaluator(const Toy& toy) : toy_(toy) {}

    void Add(const Batch& batch) override {
      toy_.fault_.Delay(FaultConfig::slow_evaluation);
      errors_ = torch::cat({errors_, toy_.Errors(batch)});
    }

    absl::StatusOr<Metrics> Finish() override {
      errors_ = toy_.communicator_.GatherRows(errors_);
      return toy_.config_.scoring_seconds() > 0 ? Metrics() : Score(errors_);
    }

    DeferredMetrics DeferMetrics() override {
      if (toy_.config_.scoring_seconds() == 0) return nullptr;
      const absl::Time end = absl::Now() + absl::Seconds(toy_.config_.scoring_seconds());
      return [end, errors = errors_](const std::stop_token& stop) {
        while (absl::Now() < end && !stop.stop_requested()) absl::SleepFor(absl::Milliseconds(1));
        return Score(errors);
      };
    }

   private:
    static Metrics Score(const torch::Tensor& errors) {
      return {{"error", errors.abs().max().item<double>()}};
    }

    const Toy& toy_;
    torch::Tensor errors_ = torch::empty(0);
  };

  torch::Tensor Errors(const Batch& batch) const {
    const torch::Tensor& y = batch["y"];
    return Difference(Sum(Product(line_[0], batch["x"], y), line_[1], y), y, y);
  }

  void Trace(int64_t step, const torch::Tensor& ids) const {
    const std::span samples(ids.const_data_ptr<int64_t>(), ids.numel());
    ABSL_CHECK_OK(File::OpenForAppending(config_.trace())
                      ->Append(absl::StrCat(step, " ", communicator_.shard().rank, " ",
                                            absl::StrJoin(samples, " "), "\n")));
  }

  Communicator& communicator_;
  const ToyConfig config_;
  const Fault fault_;
  torch::nn::Module model_;
  const torch::Tensor line_;
};

}  // namespace
}  // namespace trainmark::toy

int main(int argc, char** argv) {
  namespace toy = trainmark::toy;
  return trainmark::RunProgram({.name = "toy",
                                .config = toy::ToyConfig::descriptor(),
                                .presets = {{"tiny", toy::kTiny}},
                                .metrics = {"error"},
                                .create = trainmark::CreateWorkload<toy::Toy>},
                               argc, argv);
}
