#include "common/distributed/launch/discovery.h"

#include <sys/socket.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <initializer_list>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/base/random.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/distributed/launch/host_list.h"

namespace trainmark {
namespace {

constexpr int kMaxRanks = 1 << 20;
constexpr char kLoopback[] = "127.0.0.1";

// A launcher, and the names of the environment variables that it sets.
struct Launcher {
  const char* name;
  const char* rank;
  const char* size;
  const char* local_rank;
  const char* local_size;
  // A variable that only this launcher sets. If null, `rank` is such a variable.
  const char* marker = nullptr;
};

constexpr Launcher kTorchrun = {"torchrun", "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"};
constexpr Launcher kSrun = {"srun", "SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", ""};

// These may run inside a step of srun, so they are looked for before it. Hydra is the mpiexec of
// MPICH and of Intel MPI, and jsrun is LSF's launcher.
constexpr Launcher kMpiLaunchers[] = {
    {"jsrun", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK",
     "JSM_NAMESPACE_LOCAL_SIZE"},
    {"mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"mvapich", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
     "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"hydra", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"}};

// PALS and ALPS are Cray's launchers. srun may also set these variables, for Cray's MPI, so they
// are looked for after it.
constexpr Launcher kOtherLaunchers[] = {
    {"pals", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"aprun", "ALPS_APP_PE", "PMI_SIZE", "", ""},
    {"pmi", "PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"}};

// The rank variables of launchers that give too little information to connect the processes.
constexpr const char* kUnsupportedRankVariables[] = {"PMIX_RANK", "PMI_ID", "LSF_PM_TASKID",
                                                     "MP_CHILD", "FLUX_TASK_RANK"};

class Discovery {
 public:
  explicit Discovery(const Variables& variables) : variables_(variables) {}

  const Launcher* FindLauncher() const {
    if (Has(kTorchrun.rank)) return &kTorchrun;
    for (const Launcher& launcher : kMpiLaunchers) {
      if (Has(launcher.marker != nullptr ? launcher.marker : launcher.rank)) return &launcher;
    }
    // A batch script also has SLURM_PROCID and SLURM_NTASKS, but only srun sets a step's variables.
    if (Has(FirstOf({"SLURM_STEP_ID", "SLURM_STEPID", "SLURM_STEP_NODELIST"}))) return &kSrun;
    for (const Launcher& launcher : kOtherLaunchers) {
      if (Has(launcher.rank)) return &launcher;
    }
    return Has(kTorchrun.size) ? &kTorchrun : nullptr;
  }

  absl::Status CheckNoUnknownLauncher() const {
    const char* const* found = std::ranges::find_if(kUnsupportedRankVariables,
                                                    [&](const char* name) { return Has(name); });
    if (found == std::end(kUnsupportedRankVariables)) return absl::OkStatus();
    return BadInput(
        "%s shows a launcher that Trainmark does not know; give each process RANK, WORLD_SIZE, "
        "MASTER_ADDR and MASTER_PORT to join them, or add --nproc=1 to make each a job of its own",
        *found);
  }

  absl::StatusOr<std::optional<Placement>> Read(const Launcher& launcher) const {
    Placement placement = {.launcher = launcher.name};
    Shard& shard = placement.shard;
    const char* size = &launcher == &kSrun ? FirstOf({"SLURM_STEP_NUM_TASKS", kSrun.size})
                                           : FirstOf({launcher.size, kTorchrun.size});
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

  // Returns the name of the first variable that is set, or the last name if none is.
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
    if (&launcher == &kSrun) {
      return absl::StrCat(Text("SLURM_JOB_ID"), ".",
                          Text(FirstOf({"SLURM_STEP_ID", "SLURM_STEPID"})));
    }
    const char* own =
        FirstOf({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PALS_APID", "ALPS_APP_ID"});
    if (Has(own)) return Text(own);
    // Hydra sets no job id. On one machine, all ranks hold a socket to the same helper process,
    // whose process id then identifies the job.
    ucred helper = {};
    socklen_t length = sizeof helper;
    if (Text(launcher.local_size) == Text(launcher.size) &&
        getsockopt(Number("PMI_FD", 0, INT_MAX).value_or(-1), SOL_SOCKET, SO_PEERCRED, &helper,
                   &length) == 0 &&
        helper.pid > 0) {
      return absl::StrCat("helper ", helper.pid);
    }
    return Text(FirstOf({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}));
  }

  // Returns the first host of a PBS or LSF job, or an empty string. Under jsrun the list is of no
  // use, because it starts with a host that runs no rank.
  std::string FirstHostOfScheduler() const {
    std::string host;
    if (!Has("JSM_NAMESPACE_RANK")) {
      std::ifstream(Text(FirstOf({"PBS_NODEFILE", "LSB_DJOB_HOSTFILE"}))) >> host;
    }
    return host;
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
      // MPI's helper processes run as a Slurm step of their own, which may omit rank 0's host.
      if (&launcher != &kSrun) list = FirstOf({"SLURM_JOB_NODELIST", "SLURM_NODELIST"});
      const absl::StatusOr<std::string> first = FirstHost(Text(list));
      TM_RETURN_IF_ERROR(At(list, first.status()));
      placement.address = *first;
    }
    if (placement.address.empty() && &launcher != &kTorchrun)
      placement.address = FirstHostOfScheduler();
    if (placement.address.empty()) {
      return BadInput("MASTER_ADDR is not set; give every rank the address of rank 0's host");
    }
    placement.loopback = one_machine || placement.address == "localhost" ||
                         placement.address.starts_with("127.") || placement.address == "::1";
    return absl::OkStatus();
  }

  absl::StatusOr<int> FindPort(std::string_view job) const {
    if (Has("MASTER_PORT") || job.empty()) return Number("MASTER_PORT", 1, 65535);
    // The range lies below Linux's ephemeral ports and below torchrun's default port.
    return 20000 + RandomKey(0, job).value() % 9000;
  }

  const Variables& variables_;
};

}  // namespace

absl::StatusOr<std::optional<Placement>> DiscoverPlacement(const Variables& variables) {
  const Discovery discovery(variables);
  const Launcher* launcher = discovery.FindLauncher();
  if (launcher == nullptr) {
    TM_RETURN_IF_ERROR(discovery.CheckNoUnknownLauncher());
    return std::nullopt;
  }
  absl::StatusOr<std::optional<Placement>> placement = discovery.Read(*launcher);
  TM_RETURN_IF_ERROR(
      At(absl::StrCat("the environment is like that of ", launcher->name), placement.status()));
  return placement;
}

}  // namespace trainmark
