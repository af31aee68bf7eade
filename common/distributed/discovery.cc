#include "common/distributed/discovery.h"

#include <initializer_list>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/base/random.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/distributed/host_list.h"

namespace trainmark {
namespace {

constexpr int kMaxRanks = 1 << 20;
constexpr char kLoopback[] = "127.0.0.1";

// The names of a launcher's variables.
struct Launcher {
  const char* name;
  const char* rank;
  const char* size;
  const char* local_rank;
  const char* local_size;
};

constexpr Launcher kTorchrun = {"torchrun", "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"};
constexpr Launcher kMpirun = {"mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                              "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"};
constexpr Launcher kSrun = {"srun", "SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", ""};

class Discovery {
 public:
  explicit Discovery(const Variables& variables) : variables_(variables) {}

  const Launcher* FindLauncher() const {
    if (Has(kTorchrun.rank)) return &kTorchrun;
    if (Has(kMpirun.rank) || Has(kMpirun.size)) return &kMpirun;
    // A batch script has SLURM_PROCID and SLURM_NTASKS too, but is no step.
    if (Has(FirstOf({"SLURM_STEP_ID", "SLURM_STEPID", "SLURM_STEP_NODELIST"}))) return &kSrun;
    return Has(kTorchrun.size) ? &kTorchrun : nullptr;
  }

  absl::StatusOr<std::optional<Placement>> Read(const Launcher& launcher) const {
    Placement placement = {.launcher = launcher.name};
    Shard& shard = placement.shard;
    const char* size =
        &launcher == &kSrun ? FirstOf({"SLURM_STEP_NUM_TASKS", kSrun.size}) : launcher.size;
    TM_ASSIGN_OR_RETURN(shard.world_size, Number(size, 1, kMaxRanks));
    if (shard.world_size == 1) return std::nullopt;
    TM_ASSIGN_OR_RETURN(shard.rank, Number(launcher.rank, 0, shard.world_size - 1));
    if (Has(launcher.local_rank)) {
      TM_ASSIGN_OR_RETURN(placement.local_rank,
                          Number(launcher.local_rank, 0, shard.world_size - 1));
    }
    placement.launcher_serves = Text("TORCHELASTIC_USE_AGENT_STORE") == "True";
    placement.job = Job(launcher);
    TM_RETURN_IF_ERROR(FindAddress(launcher, placement));
    TM_ASSIGN_OR_RETURN(placement.port, FindPort(placement.job));
    return placement;
  }

 private:
  bool Has(const char* name) const { return !Text(name).empty(); }

  std::string Text(const char* name) const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? "" : found->second;
  }

  // The first that is set, or else the last.
  const char* FirstOf(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (Has(name)) return name;
    }
    return *std::rbegin(names);
  }

  absl::StatusOr<int> Number(const char* name, int least, int most) const {
    if (!Has(name)) return BadInput("%s is not set", name);
    int number = 0;
    if (absl::SimpleAtoi(Text(name), &number) && number >= least && number <= most) return number;
    return BadInput("%s is '%s'; expected a whole number from %d to %d", name, Text(name), least,
                    most);
  }

  std::string Job(const Launcher& launcher) const {
    if (&launcher == &kTorchrun) return "";
    if (&launcher == &kMpirun) return Text(FirstOf({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}));
    return absl::StrCat(Text("SLURM_JOB_ID"), ".",
                        Text(FirstOf({"SLURM_STEP_ID", "SLURM_STEPID"})));
  }

  absl::Status FindAddress(const Launcher& launcher, Placement& placement) const {
    const char* list = FirstOf({"SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST"});
    bool one_machine =
        &launcher == &kSrun && Has(list) && Text(list).find_first_of("[,") == std::string::npos;
    if (Has(launcher.local_size)) {
      const int ranks = placement.shard.world_size;
      TM_ASSIGN_OR_RETURN(const int local_size, Number(launcher.local_size, 1, ranks));
      one_machine = local_size == ranks;
    }

    placement.address = Text("MASTER_ADDR");
    if (one_machine && !placement.launcher_serves) placement.address = kLoopback;
    if (placement.address.empty() && Has(list) && &launcher != &kTorchrun) {
      // Open MPI's helpers are a step of their own, which leaves out the host of rank 0.
      if (&launcher == &kMpirun) list = FirstOf({"SLURM_JOB_NODELIST", "SLURM_NODELIST"});
      const absl::StatusOr<std::string> first = FirstHost(Text(list));
      TM_RETURN_IF_ERROR(At(list, first.status()));
      placement.address = *first;
    }
    if (placement.address.empty()) {
      return BadInput("MASTER_ADDR is not set; give every rank the address of rank 0's host");
    }
    placement.loopback = one_machine || placement.address == "localhost" ||
                         placement.address.starts_with("127.") || placement.address == "::1";
    return absl::OkStatus();
  }

  absl::StatusOr<int> FindPort(std::string_view job) const {
    if (Has("MASTER_PORT") || job.empty()) return Number("MASTER_PORT", 1, 65535);
    // Below the ports that Linux hands out, and below torchrun's.
    return 20000 + RandomKey(0, job).value() % 9000;
  }

  const Variables& variables_;
};

}  // namespace

absl::StatusOr<std::optional<Placement>> DiscoverPlacement(const Variables& variables) {
  const Discovery discovery(variables);
  const Launcher* launcher = discovery.FindLauncher();
  if (launcher == nullptr) return std::nullopt;
  absl::StatusOr<std::optional<Placement>> placement = discovery.Read(*launcher);
  TM_RETURN_IF_ERROR(
      At(absl::StrCat("the environment is like that of ", launcher->name), placement.status()));
  return placement;
}

}  // namespace trainmark
