#include "tools/trainmark/installation.h"

#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/base/flags.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/benchmark.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"
#include "tools/trainmark/libtorch.h"

namespace trainmark::cli {

Path ThisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

absl::StatusOr<Installation> Installation::OfThisProgram() {
  Installation found;
  found.root_ = ThisProgram().parent_path().parent_path();
  const Path manifest_file = found.root_ / "bundle.json";
  if (Exists(manifest_file)) {
    TM_ASSIGN_OR_RETURN(const std::string text, ReadFile(manifest_file));
    Json manifest = ParseJson(text).value_or(nullptr);
    if (!manifest.is_object() || !manifest["libtorch"].is_string() ||
        !manifest["workloads"].is_array()) {
      return BadInput("%s is damaged; unpack the bundle again", manifest_file.string());
    }
    found.bundle_torch_version_ = manifest["libtorch"];
    for (const std::string name : manifest["workloads"]) {
      TM_RETURN_IF_ERROR(found.AddWorkload(found.root_ / "bin" / name,
                                           found.root_ / "descriptions" / (name + ".json")));
    }
    return found;
  }
  // In a Bazel test, all programs share the test's runfiles folder.
  const char* shared = std::getenv("TEST_SRCDIR");
  found.root_ =
      Path(shared != nullptr ? shared : ThisProgram().native() + ".runfiles") / "trainmark";
  const auto folders = ListFolder(found.root_ / "workloads");
  if (!folders.ok()) {
    return BadInput(
        "%s lies neither in a bundle nor beside its runfiles; link to it, do not copy it",
        ThisProgram().string());
  }
  for (const Path& folder : *folders) {
    const Path program = folder / folder.filename();
    TM_RETURN_IF_ERROR(found.AddWorkload(program, program.string() + ".json"));
  }
  return found;
}

absl::Status Installation::AddWorkload(const Path& program, const Path& description) {
  TM_ASSIGN_OR_RETURN(const std::string text, ReadFile(description));
  absl::StatusOr<WorkloadDescription> parsed = WorkloadDescription::Parse(text);
  TM_RETURN_IF_ERROR(At(description.string(), parsed.status()));
  for (const Benchmark& benchmark : parsed->benchmarks)
    benchmarks_.push_back({benchmark, parsed->name});
  workloads_.push_back({program, *std::move(parsed)});
  return absl::OkStatus();
}

absl::StatusOr<WorkloadProgram> Installation::FindWorkload(const std::string& given) const {
  if (absl::StrContains(given, '/')) {
    const Path program = ParsePath(given).lexically_normal();
    if (access(program.c_str(), X_OK) != 0 || IsFolder(program))
      return BadInput("%s is not a program", program.string());
    TM_ASSIGN_OR_RETURN(const ProcessResult ending,
                        RunProcess({{program, "describe"}}, std::chrono::minutes(2)));
    absl::StatusOr<WorkloadDescription> description = WorkloadDescription::Parse(ending.output);
    if (description.ok()) return WorkloadProgram{program, *std::move(description)};
    return BadInput(
        "%s is not a workload's program, since its `describe` command printed no description%s",
        program.string(), ending.failure.empty() ? "" : ": " + LastOutputLine(ending));
  }
  std::vector<std::string> names;
  for (const WorkloadProgram& workload : workloads_) {
    if (names.emplace_back(workload.description.name) == given) return workload;
  }
  return BadInput("'%s' is not one of the workloads, nor a path with a slash; %s", given,
                  Suggest(given, names));
}

Path Installation::SpeedScript(std::string_view workload) const {
  return root_ / (bundle_torch_version_ ? "benchmarks" : "tools/benchmarks") /
         absl::StrCat(workload, ".py");
}

Path Installation::SourceArchive() const {
  return (bundle_torch_version_ ? root_ : root_.parent_path() / "trainmark_sources") /
         "trainmark-source.tar.gz";
}

absl::StatusOr<Command> Installation::WithLibTorch(std::string_view program) const {
  if (!bundle_torch_version_) return Command{{root_ / "tools/probes" / program}};
  TM_ASSIGN_OR_RETURN(const Path libtorch, FindLibTorch(root_, *bundle_torch_version_));
  return Command{{root_ / "libexec" / program}, {{"LD_LIBRARY_PATH", LibraryPath(libtorch)}}};
}

}  // namespace trainmark::cli
