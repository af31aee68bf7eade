#include "tools/trainmark/libtorch.h"

#include <chrono>
#include <cstdlib>
#include <regex>
#include <vector>

#include "absl/strings/str_join.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::cli {
namespace {

std::string EnvOrEmpty(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

absl::StatusOr<Path> AskPython() {
  // The script only locates torch, since importing it would take seconds. It does not search the
  // working folder.
  constexpr char kScript[] = R"(
import importlib.util, os, sys
sys.path = [folder for folder in sys.path if folder]
torch = importlib.util.find_spec("torch")
if not torch or not torch.origin:
    sys.exit((sys.executable or "python3") + " has no torch")
sys.stdout.buffer.write(b"\n" + os.fsencode(os.path.dirname(torch.origin)))
)";
  TM_ASSIGN_OR_RETURN(const ProcessResult python,
                      RunProcess({{"python3", "-c", kScript}}, std::chrono::minutes(2)));
  if (python.failure.empty()) return Path(python.output.substr(python.output.rfind('\n') + 1));
  const std::string said = LastOutputLine(python);
  return BadInput("no PyTorch was found (%s)", said.empty() ? "python3 " + python.failure : said);
}

// A wheel's version.py includes the CUDA version, as in 2.11.0+cu130. A conda environment without
// Python has only the C++ header.
absl::StatusOr<std::string> VersionIn(const Path& folder) {
  const std::regex assignment(R"re((?:__version__ =|#define TORCH_VERSION )[\s\\]*['"]([^'"]+))re");
  for (const char* name : {"version.py", "include/torch/headeronly/version.h"}) {
    const std::string text = ReadFile(folder / name).value_or("");
    if (std::smatch match; std::regex_search(text, match, assignment)) return match.str(1);
  }
  return BadInput("%s %s", folder.string(),
                  Exists(folder) ? "is not a torch folder" : "does not exist");
}

absl::StatusOr<Path> Find(const std::string& setting, std::string_view wanted) {
  TM_ASSIGN_OR_RETURN(Path folder,
                      setting.empty() ? AskPython() : std::filesystem::absolute(setting));
  TM_ASSIGN_OR_RETURN(const std::string found, VersionIn(folder));
  if (found != wanted) return BadInput("%s is PyTorch %s", folder.string(), found);
  if (!Exists(folder / "lib/libtorch_cuda.so")) {
    return BadInput("%s has no lib/libtorch_cuda.so", folder.string());
  }
  if (folder.native().find_first_of(":;") != std::string::npos) {
    return BadInput("no library can be loaded from %s, whose path has a colon or a semicolon",
                    folder.string());
  }
  return folder;
}

}  // namespace

absl::StatusOr<Path> FindLibTorch(const Path& bundle, std::string_view wanted) {
  if (const Path own = bundle / "libtorch/torch"; Exists(own)) return Find(own, wanted);
  absl::StatusOr<Path> folder = Find(EnvOrEmpty("TRAINMARK_LIBTORCH"), wanted);
  if (!IsBadInput(folder.status())) return folder;
  return BadInput(
      "this bundle was built for PyTorch %s, but %s; set TRAINMARK_LIBTORCH to the "
      "site-packages/torch of that version, or unset it and put that version's python3 first "
      "on the PATH",
      wanted, folder.status().message());
}

std::string LibraryPath(const Path& libtorch) {
  std::vector<std::string> folders = {libtorch / "lib"};
  // conda's torch folder holds only links into the environment, where the other libraries are.
  const Path real = std::filesystem::weakly_canonical(libtorch / "lib/libtorch_cuda.so");
  if (real.parent_path() != folders[0]) folders.push_back(real.parent_path());
  if (const auto packages = ListFolder(libtorch / "../nvidia"); packages.ok()) {
    for (const Path& package : *packages) {
      if (IsFolder(package / "lib")) folders.push_back(canonical(package / "lib"));
    }
  }
  const std::string inherited = EnvOrEmpty("LD_LIBRARY_PATH");
  if (!inherited.empty()) folders.push_back(inherited);
  return absl::StrJoin(folders, ":");
}

}  // namespace trainmark::cli
