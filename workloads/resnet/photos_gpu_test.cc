// The commands on image files, where the loader's fast paths run beside the step's.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/data/drawn_images.h"
#include "common/formats/json.h"
#include "common/testing/gpu.h"
#include "common/testing/temporary_folder.h"
#include "common/train/program.h"
#include "gtest/gtest.h"
#include "workloads/resnet/workload.h"

namespace trainmark::resnet {
namespace {

class ResNetPhotosTest : public testing::Test {
 protected:
  ResNetPhotosTest() {
    for (int i = 0; i < 60; ++i) {
      folder_.Write(
          absl::StrCat("data/", i < 48 ? "train/" : "val/", i % 3, "/", i),
          DrawImage({40 + 3 * i, 200 - i}, i % 10 == 0 ? Encoding::kPng : Encoding::kJpeg));
    }
  }

  std::string In(const std::string& name) const { return folder_.path() / name; }

  // Returns the summary, if the command writes one.
  Json Run(const std::string& out, std::vector<std::string> words) const {
    words.insert(words.begin(), {"resnet", "--out=" + In(out), "--cache=" + In("cache"),
                                 TestGpuCount() > 0 ? "--device=cuda" : "--device=cpu"});
    std::vector<char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    EXPECT_EQ(RunProgram(Definition(), pointers.size(), pointers.data()), 0);
    return Json::parse(ReadFile(In(out + "/summary.json")).value_or("{}"));
  }

  Json Train(const std::string& out, const std::string& last_word) const {
    return Run(out, {"--data=" + In("data"), "--seed=1", "kernels=all", "deterministic=true",
                     "fast_paths.emulate_gpu=true", "input.augmentation=random_crop",
                     "global_batch_size=12", "schedule.epochs=2", "target.enabled=false",
                     "loader.threads=4", last_word});
  }

  const TemporaryFolder folder_;
};

TEST_F(ResNetPhotosTest, TrainResumeEvaluateAndPredict) {
  const Json plain = Train("plain", "fast_paths.off=graph,prefetch");
  EXPECT_EQ(Train("fast", "--max_steps=3").at("graph_replays"), 3);
  const Json resumed = Run("fast", {"--resume"});
  EXPECT_EQ(resumed.at("graph_replays"), 5);
  EXPECT_EQ(resumed.at("weights_sha256"), plain.at("weights_sha256"));

  EXPECT_EQ(Run("scores", {"eval", "--weights=" + In("fast")}).at("metrics"), plain.at("metrics"));
  Run("labels.jsonl", {"predict", "--weights=" + In("fast"), "--data=" + In("data/val")});
  EXPECT_EQ(std::ranges::count(ReadFile(In("labels.jsonl")).value(), '\n'), 12);
}

}  // namespace
}  // namespace trainmark::resnet
