#include "tools/trainmark/results/rules.h"

#include <algorithm>
#include <map>

namespace trainmark::cli {
namespace {

// Each line of a log names the source file that wrote it. That file's folder differs between
// releases.
bool IsFromTrainmark(const LogEvent& event) {
  const Json file = event.metadata.value("file", Json());
  return file.is_string() && file.get<std::string>().starts_with("common/train/") &&
         file.get<std::string>().ends_with("/mllog_hook.cc");
}

bool Meets(const Benchmark& benchmark, const Json& metric, const Json& target) {
  return metric.is_number() &&
         (benchmark.target_is_upper_bound ? metric <= target : metric >= target);
}

}  // namespace

int RunsRequired(std::string_view name, const Benchmark* official) {
  if (official != nullptr) return official->runs;
  static const std::map<std::string_view, int> others = {{"bert", 10},
                                                         {"deepseekv3_671b", 3},
                                                         {"flux1", 10},
                                                         {"gnmt", 10},
                                                         {"gnn", 10},
                                                         {"gpt3", 3},
                                                         {"gpt_oss_20b", 10},
                                                         {"llama2_70b_lora", 10},
                                                         {"llama31_405b", 3},
                                                         {"dlrmv4", 10},
                                                         {"minigo", 10},
                                                         {"ncf", 10},
                                                         {"qwen35_397b_grpo", 3},
                                                         {"rgat", 10},
                                                         {"rnnt", 10},
                                                         {"stable_diffusion", 10},
                                                         {"transformer", 10},
                                                         {"unet3d", 40}};
  return others.contains(name) ? others.at(name) : 5;
}

int RunsDroppedAtEachEnd(std::string_view name) { return name == "unet3d" ? 4 : 1; }

const OfficialBenchmark* FindOfficial(std::span<const OfficialBenchmark> all,
                                      std::string_view name) {
  const auto found = std::ranges::find(all, name, &Benchmark::name);
  return found == all.end() ? nullptr : &*found;
}

bool HasWrongSampleCounts(const Benchmark& benchmark, const Log& log) {
  return std::ranges::any_of(log.events, [&](const LogEvent& event) {
    if (!IsFromTrainmark(event)) return false;
    return (event.key == "train_samples" && benchmark.training_samples > 0 &&
            event.value != benchmark.training_samples) ||
           (event.key == "eval_samples" && event.value != benchmark.validation_samples);
  });
}

bool ReachesTarget(const Benchmark& benchmark, const Log& log) {
  return std::ranges::any_of(log.events, [&](const LogEvent& event) {
    if (event.key != "eval_accuracy") return false;
    if (!benchmark.target.is_object()) return Meets(benchmark, event.value, benchmark.target);
    for (const auto& [name, target] : benchmark.target.items()) {
      if (!event.value.contains(name) || !Meets(benchmark, event.value[name], target)) return false;
    }
    return true;
  });
}

}  // namespace trainmark::cli
