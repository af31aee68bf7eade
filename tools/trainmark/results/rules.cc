#include "tools/trainmark/results/rules.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "absl/strings/str_format.h"

namespace trainmark::cli {
namespace {

struct Limit {
  std::string key;
  std::string wanted;
  std::function<bool(const Json&)> holds;
};

bool IsWhole(double number) { return std::abs(number - std::round(number)) < 1e-6; }

Limit Equals(const std::string& key, const Json& wanted) {
  return {key, ToText(wanted), [=](const Json& value) { return value == wanted; }};
}

Limit OfNumber(const std::string& key, const std::string& wanted,
               const std::function<bool(double)>& holds) {
  return {key, wanted, [=](const Json& value) { return value.is_number() && holds(value); }};
}

Limit MultipleOf(const std::string& key, double unit) {
  return OfNumber(key, absl::StrFormat("a multiple of %g", unit),
                  [=](double value) { return IsWhole(value / unit); });
}

std::vector<Limit> ResNetLimits(const Json& values) {
  const bool lars = values.value("opt_name", Json()) == "lars";
  const std::string prefix = lars ? "lars_opt_" : "sgd_opt_";
  std::vector<Limit> limits = {
      Equals(prefix + "end_learning_rate", 0.0001),
      OfNumber(prefix + "weight_decay", "0.0001 times a power of 2",
               [](double value) { return IsWhole(std::log2(value / 0.0001)); })};
  if (!lars || values.value("global_batch_size", Json()) < 32'000)
    limits.push_back(Equals(prefix + "momentum", 0.9));
  if (lars) {
    limits.insert(limits.end(), {Equals("lars_opt_learning_rate_decay_poly_power", 2),
                                 Equals("lars_epsilon", 0)});
  } else {
    limits.push_back(MultipleOf("sgd_opt_base_learning_rate", 0.001));
  }
  return limits;
}

bool AreMaskRcnnDecaySteps(const Json& steps, const Json& batch) {
  if (!batch.is_number() || !steps.is_array() || steps.size() != 2 ||
      !std::ranges::all_of(steps, &Json::is_number))
    return false;
  const double tenth = 1.6 / batch.get<double>();
  const double stretch = std::round(steps[0].get<double>() / (60'000 * tenth)) * tenth;
  return std::abs(steps[0].get<double>() - 60'000 * stretch) < 1 &&
         std::abs(steps[1].get<double>() - 80'000 * stretch) < 1;
}

std::vector<Limit> MaskRcnnLimits(const Json& values) {
  const bool small = values.value("global_batch_size", Json()) < 16;
  return {
      OfNumber(
          "opt_base_learning_rate", "0.02 times a whole number, or over one below batch 16",
          [=](double rate) { return IsWhole(rate / 0.02) || (small && IsWhole(0.02 / rate)); }),
      MultipleOf("num_image_candidates", 1000),
      Equals("opt_learning_rate_decay_factor", 0.1),
      {"opt_learning_rate_decay_steps", "(60000, 80000) x (1 + K / 10) x 16 / batch for a whole K",
       [batch = values.value("global_batch_size", Json())](const Json& steps) {
         return AreMaskRcnnDecaySteps(steps, batch);
       }}};
}

std::vector<Limit> Dcnv2Limits() {
  std::vector<Limit> limits = {Equals("opt_name", "adagrad"), Equals("opt_adagrad_epsilon", 1e-8)};
  for (const char* key : {"opt_adagrad_learning_rate_decay", "opt_weight_decay",
                          "opt_adagrad_initial_accumulator_value", "opt_learning_rate_warmup_steps",
                          "opt_learning_rate_decay_start_step", "opt_learning_rate_decay_steps"}) {
    limits.push_back(Equals(key, 0));
  }
  return limits;
}

std::vector<Limit> LimitsOf(std::string_view benchmark, const Json& values) {
  if (benchmark == "resnet") return ResNetLimits(values);
  if (benchmark == "maskrcnn") return MaskRcnnLimits(values);
  if (benchmark == "dlrm_dcnv2") return Dcnv2Limits();
  if (benchmark == "dlrm") return {Equals("sgd_opt_learning_rate_decay_poly_power", 2)};
  return {};
}

bool AtLeast(const Json& score, const Json& target) { return score.is_number() && score >= target; }

}  // namespace

int RunsRequired(std::string_view benchmark) {
  static const std::map<std::string_view, int> others = {{"bert", 10},
                                                         {"deepseekv3_671b", 3},
                                                         {"dlrm_dcnv2", 10},
                                                         {"flux1", 10},
                                                         {"gnmt", 10},
                                                         {"gnn", 10},
                                                         {"gpt3", 3},
                                                         {"gpt_oss_20b", 10},
                                                         {"llama2_70b_lora", 10},
                                                         {"llama31_405b", 3},
                                                         {"llama31_8b", 10},
                                                         {"minigo", 10},
                                                         {"ncf", 10},
                                                         {"qwen35_397b_grpo", 3},
                                                         {"rgat", 10},
                                                         {"rnnt", 10},
                                                         {"stable_diffusion", 10},
                                                         {"transformer", 10},
                                                         {"unet3d", 40}};
  return others.contains(benchmark) ? others.at(benchmark) : 5;
}

int RunsDroppedAtEachEnd(std::string_view benchmark) { return benchmark == "unet3d" ? 4 : 1; }

const OfficialBenchmark* FindOfficial(std::string_view benchmark) {
  static const std::vector<OfficialBenchmark> all = {
      {"resnet", "resnet", "imagenet", {"2.1.0", "3.1.0", "4.0.0"}, 1'281'167, 50'000, 0.759},
      {"maskrcnn",
       "maskrcnn",
       "coco",
       {"2.1.0", "3.1.0"},
       117'266,
       5'000,
       {{"BBOX", 0.377}, {"SEGM", 0.339}}},
      {"dlrm", "dlrm", "terabyte", {"2.1.0"}, 4'195'197'692, 89'137'319, 0.8025},
      {"dlrm_dcnv2",
       "dlrm",
       "dcnv2",
       {"3.1.0", "4.0.0", "6.0.0"},
       4'195'197'692,
       89'137'319,
       0.80275}};
  const auto found = std::ranges::find(all, benchmark, &OfficialBenchmark::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<std::string> BrokenLimits(std::string_view benchmark, const Json& values) {
  std::vector<std::string> broken;
  for (const Limit& limit : LimitsOf(benchmark, values)) {
    const Json value = values.value(limit.key, Json());
    if (limit.holds(value)) continue;
    broken.push_back(
        absl::StrFormat("%s is %s, and must be %s", limit.key, ToText(value), limit.wanted));
  }
  return broken;
}

bool DataIsNotTheBenchmarks(std::string_view benchmark, const Log& log) {
  const OfficialBenchmark* official = FindOfficial(benchmark);
  return official != nullptr && std::ranges::any_of(log.events, [&](const LogEvent& event) {
           if (event.metadata.value("file", Json()) != "common/train/mllog_hook.cc") return false;
           return (event.key == "train_samples" && event.value != official->training_samples) ||
                  (event.key == "eval_samples" && event.value != official->validation_samples);
         });
}

bool ReachesTarget(const OfficialBenchmark& benchmark, const Log& log) {
  return std::ranges::any_of(log.events, [&](const LogEvent& event) {
    if (event.key != "eval_accuracy") return false;
    if (!benchmark.target.is_object()) return AtLeast(event.value, benchmark.target);
    for (const auto& [name, target] : benchmark.target.items()) {
      if (!event.value.contains(name) || !AtLeast(event.value[name], target)) return false;
    }
    return true;
  });
}

}  // namespace trainmark::cli
