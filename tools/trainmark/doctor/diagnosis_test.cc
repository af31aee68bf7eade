#include "tools/trainmark/doctor/diagnosis.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tools/trainmark/doctor/system.h"

namespace trainmark::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

auto Is(bool problem, const std::string& what, const std::string& remedy) {
  return testing::FieldsAre(problem, HasSubstr(what), HasSubstr(remedy));
}

System Healthy() {
  return {
      .shared_memory_bytes = int64_t{64} << 30,
      .driver = {.installed = true, .cuda_version = 13000, .gpus = {{"H100", 90}, {"H100", 90}}},
      .libraries =
          Libraries{.cuda_build = true, .openmp_runtimes = {"libgomp"}, .gpu_errors = {"", ""}}};
}

TEST(DiagnosisTest, AHealthySystemHasNoFindings) {
  EXPECT_THAT(Diagnose(Healthy(), "cuda"), IsEmpty());
}

TEST(DiagnosisTest, HavingNoGpuIsAProblemOnlyIfOneWasAskedFor) {
  System system = Healthy();
  system.driver = {};
  EXPECT_THAT(Diagnose(system, "cpu"), IsEmpty());
  EXPECT_THAT(Diagnose(system, "auto"), ElementsAre(Is(false, "no NVIDIA driver", "580")));
  EXPECT_THAT(Diagnose(system, "cuda"), ElementsAre(Is(true, "no NVIDIA driver", "580")));
  system.driver.release = "580.1";
  EXPECT_THAT(Diagnose(system, "auto"), ElementsAre(Is(true, "libcuda.so.1", "LD_LIBRARY_PATH")));
  system.driver = {.installed = true, .start_error = 100};
  system.visible_devices = "7";
  EXPECT_THAT(Diagnose(system, "auto"), ElementsAre(Is(false, "DEVICES='7'", "unset")));
}

TEST(DiagnosisTest, NamesTheGpuThatCannotCompute) {
  System system = Healthy();
  system.driver.gpus[1] = {"A100", 80};
  system.libraries->gpu_errors[1] = "CUDA error: no kernel image is available";
  system.shared_memory_bytes = 64 << 20;
  EXPECT_THAT(Diagnose(system, "auto"),
              ElementsAre(Is(false, "GPU 1 is another model", "slowest"),
                          Is(true, "GPU 1 cannot compute", "cuda_architectures=80"),
                          Is(false, "64 MiB", "--shm-size")));
}

TEST(DiagnosisTest, NamesBothOpenMpRuntimes) {
  System system = Healthy();
  system.libraries->openmp_runtimes.emplace_back("libiomp5");
  EXPECT_THAT(Diagnose(system, "cpu"), ElementsAre(Is(true, "libgomp and libiomp5", "LD_PRELOAD")));
}

}  // namespace
}  // namespace trainmark::cli
