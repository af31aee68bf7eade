#ifndef TRAINMARK_TOOLS_TRAINMARK_INSTALLATION_H_
#define TRAINMARK_TOOLS_TRAINMARK_INSTALLATION_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/process.h"

namespace trainmark::cli {

// The programs that came with this one: in a bundle, or in Bazel's runfiles.
class Installation {
 public:
  static absl::StatusOr<Installation> OfThisProgram();

  const Path& root() const { return root_; }
  // The version of PyTorch that a bundle was built for. Programs in runfiles know their LibTorch.
  const std::optional<std::string>& bundle_for() const { return bundle_for_; }
  const std::vector<std::string>& workloads() const { return workloads_; }

  // What a user would start.
  Path Workload(std::string_view name) const;
  // The script that times that workload against PyTorch.
  Path Benchmark(std::string_view workload) const;
  // The code that all this was built from.
  Path SourceArchive() const;

  // Starts a program of //tools/probes, or one of a bundle's workloads, on its LibTorch.
  absl::StatusOr<Command> WithLibTorch(std::string_view program) const;

 private:
  Path root_;
  std::optional<std::string> bundle_for_;
  std::vector<std::string> workloads_;
};

Path ThisProgram();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_INSTALLATION_H_
