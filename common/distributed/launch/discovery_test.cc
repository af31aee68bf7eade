#include "common/distributed/launch/discovery.h"

#include <map>
#include <string>

#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

Variables With(const Variables& variables, Variables changes) {
  changes.insert(variables.begin(), variables.end());
  return changes;
}

Variables Srun(const Variables& changes = {}) {
  return With({{"SLURM_JOB_ID", "812"},
               {"SLURM_STEP_ID", "0"},
               {"SLURM_PROCID", "9"},
               {"SLURM_LOCALID", "1"},
               {"SLURM_NTASKS", "64"},
               {"SLURM_STEP_NUM_TASKS", "32"},
               {"SLURM_JOB_NODELIST", "gpu[01-09]"},
               {"SLURM_STEP_NODELIST", "gpu[03-05,09]"}},
              changes);
}

Variables Torchrun(const Variables& changes = {}) {
  return With({{"RANK", "3"},
               {"WORLD_SIZE", "4"},
               {"LOCAL_RANK", "1"},
               {"LOCAL_WORLD_SIZE", "2"},
               {"MASTER_ADDR", "head"},
               {"MASTER_PORT", "29500"}},
              changes);
}

Variables Mpirun(const Variables& changes = {}) {
  return With({{"OMPI_COMM_WORLD_RANK", "2"},
               {"OMPI_COMM_WORLD_SIZE", "4"},
               {"OMPI_COMM_WORLD_LOCAL_SIZE", "2"},
               {"PMIX_NAMESPACE", "prterun-a-1@1"}},
              changes);
}

Placement Found(const Variables& variables) { return DiscoverPlacement(variables).value().value(); }

TEST(DiscoveryTest, SlurmMeetsAtTheStepsFirstHostOnAPortOfTheStep) {
  const Placement placement = Found(Srun());
  EXPECT_EQ(placement.shard.rank, 9);
  EXPECT_EQ(placement.shard.world_size, 32);
  EXPECT_EQ(placement.local_rank, 1);
  EXPECT_EQ(placement.address, "gpu03");
  EXPECT_FALSE(placement.loopback);
  EXPECT_EQ(placement.port, Found(Srun({{"SLURM_PROCID", "0"}})).port);
  EXPECT_NE(placement.port, Found(Srun({{"SLURM_JOB_ID", "813"}})).port);
  EXPECT_NE(placement.port, Found(Srun({{"SLURM_STEP_ID", "1"}})).port);
}

TEST(DiscoveryTest, TheUsersAddressAndPortAreKept) {
  const Placement placement = Found(Srun({{"MASTER_ADDR", "gpu03-ib"}, {"MASTER_PORT", "77"}}));
  EXPECT_EQ(placement.address, "gpu03-ib");
  EXPECT_EQ(placement.port, 77);
}

TEST(DiscoveryTest, OneMachineMeetsOnLoopback) {
  for (const Variables& variables :
       {Srun({{"SLURM_STEP_NODELIST", "gpu03"}}), Torchrun({{"LOCAL_WORLD_SIZE", "4"}}),
        Mpirun({{"OMPI_COMM_WORLD_LOCAL_SIZE", "4"}})}) {
    EXPECT_EQ(Found(variables).address, "127.0.0.1");
    EXPECT_TRUE(Found(variables).loopback);
  }
}

TEST(DiscoveryTest, TorchrunsAgentMayServeTheStore) {
  EXPECT_FALSE(Found(Torchrun()).launcher_serves);
  const Placement placement =
      Found(Torchrun({{"TORCHELASTIC_USE_AGENT_STORE", "True"}, {"LOCAL_WORLD_SIZE", "4"}}));
  EXPECT_TRUE(placement.launcher_serves);
  EXPECT_EQ(placement.address, "head");
}

TEST(DiscoveryTest, TheInnermostLauncherCounts) {
  EXPECT_EQ(Found(Srun(Torchrun())).shard.rank, 3);
  EXPECT_EQ(Found(Srun(Mpirun())).shard.rank, 2);
  EXPECT_EQ(Found(Srun(Mpirun())).address, "gpu01");
  EXPECT_EQ(Found(Srun({{"WORLD_SIZE", "8"}})).launcher, "srun");
}

TEST(DiscoveryTest, TheLaunchersOfOtherMpisAreJoined) {
  const TemporaryFolder folder;
  const Variables pbs = {{"PBS_JOBID", "7.head"},
                         {"PBS_NODEFILE", folder.Write("nodes", "x1\nx1\nx2\n")}};
  const Variables rendezvous = {{"MASTER_ADDR", "x1"}, {"MASTER_PORT", "77"}};
  const std::map<std::string, Variables> launchers = {
      {"hydra", With(pbs, {{"PMI_RANK", "2"}, {"PMI_SIZE", "4"}, {"MPI_LOCALRANKID", "0"}})},
      {"pals", With(pbs, {{"PALS_RANKID", "2"}, {"PMI_SIZE", "4"}, {"PALS_APID", "a-b"}})},
      {"aprun", With(rendezvous, {{"ALPS_APP_PE", "2"}, {"WORLD_SIZE", "4"}})},
      {"jsrun", With(rendezvous, {{"JSM_NAMESPACE_RANK", "2"}, {"JSM_NAMESPACE_SIZE", "4"}})}};
  for (const auto& [name, variables] : launchers) {
    const Placement placement = Found(variables);
    EXPECT_EQ(placement.launcher, name);
    EXPECT_EQ(placement.shard.rank, 2);
    EXPECT_EQ(placement.shard.world_size, 4);
    EXPECT_EQ(placement.address, "x1");
  }
  EXPECT_EQ(Found(Srun(launchers.at("hydra"))).launcher, "hydra");
  EXPECT_EQ(Found(Srun({{"PMI_RANK", "9"}, {"PALS_RANKID", "9"}})).launcher, "srun");
}

TEST(DiscoveryTest, ALauncherThatSaysTooLittleIsRefused) {
  EXPECT_THAT(DiscoverPlacement({{"LSF_PM_TASKID", "2"}}).status(),
              IsBadInputNaming("LSF_PM_TASKID", "WORLD_SIZE", "--nproc=1"));
  EXPECT_THAT(DiscoverPlacement({{"PALS_RANKID", "0"}}).status(),
              IsBadInputNaming("pals", "WORLD_SIZE is not set"));
}

TEST(DiscoveryTest, ABatchScriptOrASingleTaskIsNoRank) {
  for (const Variables& variables :
       {Variables(), Srun({{"SLURM_STEP_ID", ""}, {"SLURM_STEP_NODELIST", ""}}),
        Srun({{"SLURM_STEP_NUM_TASKS", "1"}})}) {
    EXPECT_FALSE(DiscoverPlacement(variables).value().has_value());
  }
}

TEST(DiscoveryTest, AMissingOrMalformedVariableIsNamed) {
  const auto error = [](const Variables& given) { return DiscoverPlacement(given).status(); };
  EXPECT_THAT(error(Torchrun({{"RANK", "4"}})), IsBadInputNaming("RANK is '4'", "0 to 3"));
  EXPECT_THAT(error(Torchrun({{"RANK", ""}})), IsBadInputNaming(": RANK is not set"));
  EXPECT_THAT(error(Torchrun({{"WORLD_SIZE", "two"}})), IsBadInputNaming("WORLD_SIZE is 'two'"));
  EXPECT_THAT(error(Torchrun({{"LOCAL_RANK", "-1"}})), IsBadInputNaming("LOCAL_RANK"));
  EXPECT_THAT(error(Torchrun({{"MASTER_PORT", ""}})), IsBadInputNaming("MASTER_PORT is not set"));
  EXPECT_THAT(error(Srun({{"MASTER_PORT", "70000"}})), IsBadInputNaming("MASTER_PORT is '70000'"));
  EXPECT_THAT(error(Srun({{"SLURM_STEP_NODELIST", "a[1"}})),
              IsBadInputNaming("SLURM_STEP_NODELIST"));
  EXPECT_THAT(error(Mpirun()), IsBadInputNaming("mpirun", "MASTER_ADDR is not set"));
}

}  // namespace
}  // namespace trainmark
