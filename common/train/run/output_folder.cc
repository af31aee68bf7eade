#include "common/train/run/output_folder.h"

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"

namespace trainmark {

absl::StatusOr<Path> ClaimOutputFolder(const WorkloadContext& context, std::string_view kind) {
  Path folder = context.out.extension() == ".jsonl" ? Path(context.out).replace_extension()
                                                    : context.out / kind;
  if (IsWithin(context.out.empty() ? "runs" : folder, context.data)) {
    return BadInput("the %s would be among the files of --data; choose another --out", kind);
  }
  if (context.out.empty()) {
    const std::string stem = context.config.Get<RunConfig>().run().workload() + "-predict";
    TM_ASSIGN_OR_RETURN(const RunFolder fresh, RunFolder::Claim({}, stem, /*resume=*/false));
    folder = fresh.path() / kind;
  }
  if (Exists(folder)) return BadInput("%s exists; choose another --out", folder.string());
  return folder;
}

}  // namespace trainmark
