#include "tools/trainmark/installation.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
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
    found.bundle_for_ = manifest["libtorch"];
    found.workloads_ = manifest["workloads"];
    return found;
  }
  // A test has the runfiles of all its programs in one folder.
  const char* shared = std::getenv("TEST_SRCDIR");
  found.root_ =
      Path(shared != nullptr ? shared : ThisProgram().native() + ".runfiles") / "trainmark";
  const auto folders = ListFolder(found.root_ / "workloads");
  if (!folders.ok()) {
    return BadInput(
        "%s lies neither in a bundle nor beside its runfiles; link to it, do not copy it",
        ThisProgram().string());
  }
  for (const Path& folder : *folders) found.workloads_.push_back(folder.filename());
  return found;
}

Path Installation::Workload(std::string_view name) const {
  return bundle_for_ ? root_ / "bin" / name : root_ / "workloads" / name / name;
}

Path Installation::Benchmark(std::string_view workload) const {
  return root_ / (bundle_for_ ? "benchmarks" : "tools/benchmarks") / absl::StrCat(workload, ".py");
}

Path Installation::SourceArchive() const {
  return (bundle_for_ ? root_ : root_.parent_path() / "trainmark_sources") /
         "trainmark-source.tar.gz";
}

absl::StatusOr<Command> Installation::WithLibTorch(std::string_view program) const {
  if (!bundle_for_) return Command{{root_ / "tools/probes" / program}};
  TM_ASSIGN_OR_RETURN(const Path libtorch, FindLibTorch(*bundle_for_));
  return Command{{root_ / "libexec" / program}, {{"LD_LIBRARY_PATH", LibraryPath(libtorch)}}};
}

}  // namespace trainmark::cli
