// Describes an MLPerf Training benchmark as data. A workload declares each benchmark once, and both
// its own program and the `trainmark` tool use that declaration.

#ifndef TRAINMARK_COMMON_FORMATS_BENCHMARK_H_
#define TRAINMARK_COMMON_FORMATS_BENCHMARK_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/formats/json.h"

namespace trainmark {

// A limit that the closed division puts on one of the hyperparameters in mllog.txt.
struct Limit {
  enum Test {
    kEquals,
    kMultipleOf,            // A whole multiple of `value`.
    kMultipleOrFractionOf,  // A whole multiple of `value`, or `value` divided by a whole number.
    kPowerOfTwoTimes,
    // The logged value is a list of steps. Multiplied by the batch size, that list must be a whole
    // multiple of the list of sample counts in `value`, to within one step.
    kSamplesAreMultipleOf,
  };

  std::string key;
  Test test = kEquals;
  Json value;
  // The limit applies only to runs that logged all the values in `when`, and whose global batch
  // size is in [least_batch, below_batch).
  Json when = Json::object();
  int64_t least_batch = 0;
  int64_t below_batch = INT64_MAX;
};

struct Benchmark {
  std::string name;              // The value of submission_benchmark in the logs.
  std::string preset;            // The preset that implements the benchmark's recipe.
  int64_t training_samples = 0;  // 0 if the workload recognises the benchmark's data otherwise.
  int64_t validation_samples = 0;
  Json target = {};  // In the form of eval_accuracy: a number, or an object of numbers.
  bool target_is_upper_bound = false;
  std::vector<std::string> rulesets = {"3.1.0", "4.0.0"};  // Oldest first. The last is the default.
  // Further rulesets for which a submission may be packaged. Their checkers pass our logs only in
  // the open division.
  std::vector<std::string> open_only_rulesets = {};
  int runs = 5;  // The number of runs that a score requires.
  std::vector<std::string> tunable =
      {};  // Keys of the recipe that the closed division leaves free.
  std::vector<Limit> limits = {};
  // The reference convergence points: the mean number of epochs, or of samples, that the MLPerf
  // reference needs to converge, by global batch size. Each mean omits the fastest and the slowest
  // run. A point that is slower than the line between its neighbours is omitted.
  std::map<double, double> reference_points = {};
  // Whether logs and reference points measure progress in samples, and not in epochs.
  bool counts_samples = false;
  int epoch_offset = 0;     // Added to the epoch_num that is logged for an evaluation.
  int first_epoch_num = 1;  // The epoch_num of the first epoch_start.
  // Whether opening the data reads samples or annotations, so that a closed run must do it after
  // run_start.
  bool opens_data_on_clock = false;
  // Whether MLPerf's checker accepts a log in which no eval_accuracy is below 1. For a target that
  // is an upper bound, it speaks only of the open division.
  bool allows_perfect_accuracy = false;
  bool starts_from_weights = false;  // Whether it fine-tunes a model that --weights names.
};

// Returns one sentence for each limit that a run violates. `logged` is a JSON object of the run's
// hyperparameters, by MLLOG key.
std::vector<std::string> LimitViolations(const Benchmark& benchmark, const Json& logged);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_BENCHMARK_H_
