#include "workloads/video/model/vae.h"

#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

TEST(VaeTest, PublishedWeightsMatchDiffusersUnderEitherNaming) {
  const TemporaryFolder folder;
  const auto given = RunOracle({folder.path()}).tensors;
  VaeConfig config;
  for (const int width : {128, 256, 512, 512}) config.add_widths(width);
  Journal journal(nullptr);
  for (const Path& path : {folder.path() / "published", folder.path() / "saved"}) {
    Vae vae(config, torch::kCPU);
    ASSERT_THAT(vae.Load(path, journal), IsOk());
    const auto halves = vae.Encode(given.at("images")).chunk(2, 1);
    EXPECT_THAT(halves[0], TensorNear(given.at("mean"), 1e-5));
    EXPECT_THAT(halves[1], TensorNear(given.at("deviation"), 1e-5));
    EXPECT_THAT(vae.Decode(given.at("latents")), TensorNear(given.at("decoded"), 1e-5));
    int64_t count = 0;
    for (const torch::Tensor& one : vae.parameters()) count += one.numel();
    EXPECT_EQ(count, 83'653'863);
  }
  config.mutable_widths()->RemoveLast();
  EXPECT_THAT(Vae(config, torch::kCPU).Load(folder.path() / "saved", journal),
              IsBadInputNaming("extra"));
}

}  // namespace
}  // namespace trainmark::video
