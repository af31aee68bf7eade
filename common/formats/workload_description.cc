#include "common/formats/workload_description.h"

#include "common/base/exceptions.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"

namespace trainmark {

NLOHMANN_JSON_SERIALIZE_ENUM(Limit::Test,
                             {{Limit::kEquals, "equals"},
                              {Limit::kMultipleOf, "multiple_of"},
                              {Limit::kMultipleOrFractionOf, "multiple_or_fraction_of"},
                              {Limit::kPowerOfTwoTimes, "power_of_two_times"},
                              {Limit::kSamplesAreMultipleOf, "samples_are_multiple_of"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limit, key, test, value, when, least_batch, below_batch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Benchmark, name, preset, training_samples, validation_samples,
                                   target, rulesets, open_only_rulesets, runs, tunable, limits,
                                   reference_points, epoch_offset, first_epoch_num,
                                   opens_data_on_clock, allows_perfect_accuracy,
                                   target_is_upper_bound, counts_samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AcceptanceLoad, preset, samples_per_rank, is_default)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KeyDescription, name, is_shared, type, is_list, default_value,
                                   doc, bounds, choices)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkloadDescription, name, presets, metrics, train_flags,
                                   benchmarks, acceptance)

absl::StatusOr<WorkloadDescription> WorkloadDescription::Parse(std::string_view json) {
  TM_ASSIGN_OR_RETURN(const Json parsed, ParseJson(json));
  return CatchExceptions(
      [&]() -> absl::StatusOr<WorkloadDescription> { return parsed.get<WorkloadDescription>(); });
}

std::string WorkloadDescription::ToJsonText() const {
  Json json = *this;
  json["keys"] = keys;
  return ToText(json, 2) + "\n";
}

}  // namespace trainmark
