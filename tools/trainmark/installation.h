// Locates the workloads and helper programs that were installed with `trainmark`.
//
//   TM_ASSIGN_OR_RETURN(const Installation installation, Installation::OfThisProgram());
//   TM_ASSIGN_OR_RETURN(const WorkloadProgram resnet, installation.FindWorkload("resnet"));

#ifndef TRAINMARK_TOOLS_TRAINMARK_INSTALLATION_H_
#define TRAINMARK_TOOLS_TRAINMARK_INSTALLATION_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/process.h"
#include "common/formats/workload_description.h"

namespace trainmark::cli {

struct WorkloadProgram {
  Path program;  // The executable that a user would start.
  WorkloadDescription description;
};

// An MLPerf benchmark, with the name of the workload that implements it.
struct OfficialBenchmark : Benchmark {
  std::string workload;
};

// The programs that came with the running one, either in a bundle or in Bazel's runfiles.
class Installation {
 public:
  static absl::StatusOr<Installation> OfThisProgram();

  const std::vector<WorkloadProgram>& workloads() const { return workloads_; }
  // The benchmarks of all the workloads.
  const std::vector<OfficialBenchmark>& benchmarks() const { return benchmarks_; }

  // Looks up an installed workload by name. If `given` contains a slash, it is instead the path of
  // any workload's program, and the description comes from running that program's `describe`
  // command.
  absl::StatusOr<WorkloadProgram> FindWorkload(const std::string& given) const;

  // The Python script that times `workload` against PyTorch. The file may not exist.
  Path SpeedScript(std::string_view workload) const;
  // The archive of the source code that the installation was built from.
  Path SourceArchive() const;

  // Returns the command that starts `program` with the right LibTorch. `program` names a binary of
  // //tools/probes or, in a bundle, a workload.
  absl::StatusOr<Command> WithLibTorch(std::string_view program) const;

 private:
  // `description` is the file in which the build stored the output of the program's `describe`
  // command. Using that file lets `trainmark` read results on a machine without LibTorch.
  absl::Status AddWorkload(const Path& program, const Path& description);

  Path root_;
  // The PyTorch version that the bundle was built for. It is unset in runfiles, where the programs
  // find their LibTorch themselves.
  std::optional<std::string> bundle_torch_version_;
  std::vector<WorkloadProgram> workloads_;
  std::vector<OfficialBenchmark> benchmarks_;
};

// The path of the running executable, with symbolic links resolved.
Path ThisProgram();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_INSTALLATION_H_
