// The command line of every workload: <name> [command] [flags] [key=value ...]

#ifndef TRAINMARK_COMMON_TRAIN_ARGUMENTS_H_
#define TRAINMARK_COMMON_TRAIN_ARGUMENTS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark {

// Paths are absolute, or empty if they were not given.
struct Arguments {
  std::string command = "train";
  bool help = false;
  std::string preset;  // As typed.
  Path data;
  Path cache;
  Path out;
  Path weights;
  std::optional<uint64_t> seed;
  std::string device = "auto";
  int nproc = 1;
  std::optional<int64_t> max_steps;
  bool resume = false;
  std::vector<std::string> overrides;
  bool profile = false;
  bool nproc_given = false;
  bool inference = false;
  bool cost = false;
  Path results = {};
  Path annotations = {};
  bool cache_cleared = false;
  std::optional<int64_t> deadline = {};  // In seconds since 1970.
  // The key logging.mirror with its credentials, which the configuration must not hold.
  std::string mirror = {};
};

// `words` are those after the program's name. Paths are relative to the working folder. A flag that
// the command would ignore is an error.
absl::StatusOr<Arguments> ParseArguments(std::span<const std::string> words);

// Makes it absolute, and expands the tilde that no shell does in --data=~/images.
Path ParsePath(std::string_view text);

std::string Usage(std::string_view program, std::span<const std::string> presets);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_ARGUMENTS_H_
