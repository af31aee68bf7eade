#include "common/train/testing/step_suite.h"

#include <algorithm>
#include <memory>

#include "absl/log/absl_check.h"
#include "absl/strings/str_join.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/weights.h"
#include "common/config/config.h"
#include "common/device/op_recording.h"
#include "common/device/precision.h"
#include "common/device/stand_in.h"
#include "common/distributed/collectives/communicator.h"
#include "common/distributed/launch/launch.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/logging/journal.h"
#include "common/testing/gpu.h"
#include "common/testing/status_matchers.h"
#include "common/train/loop/batches.h"
#include "common/train/run/connect.h"
#include "common/train/run/request.h"
#include "common/train/run/resolve.h"
#include "common/train/run/run.pb.h"
#include "gmock/gmock.h"

namespace trainmark {
namespace {

using Overrides = std::vector<std::string>;

// Together these configurations take every branch of a step.
std::vector<Overrides> StepVariants() {
  std::vector<Overrides> variants = {
      {"precision=bf16"},
      {"precision=fp16", "accumulation_steps=2", "max_gradient_norm=0.5"},
      {"precision=fp32", "kernels=reference", "fast_paths.on=graph"}};
  if (StepTest::GetParam().workload.trains_in_fp8 &&
      CheckDeviceTrainsIn(Precision::fp8, TestGpu()).ok()) {
    variants.push_back({"precision=fp8"});
  }
  return variants;
}

Overrides Join(Overrides first, const Overrides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Returns a different batch for each `step`, always of the same shape.
Batch BatchAt(Job& job, int64_t step) {
  const std::unique_ptr<Dataset> data = job.workload().GenerateData();
  const std::vector<int> groups = data->Groups();
  const int64_t size = job.runtime().config.global_batch_size();
  BatchIds ids;
  for (int64_t sample = step * size; std::ssize(ids.samples) < size; ++sample) {
    if (groups.empty() || groups[sample] == groups[0]) ids.samples.push_back(sample);
  }
  return data->Load(ids).value().To(job.runtime().device);
}

std::string DigestAll(Job& job, const TrainingStep& step) {
  State state = job.weights();
  step.AddState(state);
  return DigestWeights(state, job.runtime().communicator);
}

// Returns the operators that a step calls after it has set its StepState. A graph captures these.
std::vector<OpRecording::Call> CallsOf(Job& job, TrainingStep& step, int64_t number) {
  const Batch batch = BatchAt(job, number);
  step.Prepare(number, /*learning_rate=*/0.01 * number);
  return OpRecording::Record([&] { step.RunEagerly(batch); }).calls();
}

}  // namespace

void StepTest::WithStep(const Overrides& overrides, torch::Device device,
                        absl::FunctionRef<void(Job&, TrainingStep&)> body, int ranks) {
  const Overrides base = {"kernels=all", "fast_paths.emulate_gpu=true", "deterministic=true",
                          "global_batch_size=4"};
  const Arguments arguments = {.seed = 1,
                               .overrides = Join(Join(base, GetParam().overrides), overrides)};
  const Config config = ResolveConfig(GetParam().workload, arguments).value();
  const auto main = [&](const Rank& rank) {
    const DistributedConfig distributed = config.Get<RunConfig>().distributed();
    const std::unique_ptr<Communicator> communicator =
        Connect(JoinRendezvous(rank, Timeout(distributed)).value(), device, distributed,
                /*watchdog=*/nullptr)
            .value();
    communicator->UseDevice(device);
    Journal journal(nullptr);
    Job job({GetParam().workload, arguments, config, /*start_ms=*/0}, device, *communicator,
            journal);
    ABSL_CHECK_OK(job.Allocate());
    TrainingStep step(job.runtime(), job.workload());
    step.ExpectBatchesOf(*job.workload().GenerateData());
    body(job, step);
    return HasFailure() ? 1 : 0;
  };
  EXPECT_EQ(Launch(ranks, main), absl::StatusOr<int>(0));
}

StepTest::Outcome StepTest::Train(const Overrides& overrides, bool captured) {
  constexpr int kSteps = 8;  // In fp16 the first few overflow.
  Outcome outcome;
  const Overrides graph = captured ? Overrides() : Overrides{"fast_paths.off=graph"};
  WithStep(Join(overrides, graph), TestGpu(), [&](Job& job, TrainingStep& step) {
    ASSERT_THAT(step.WarmUp(), IsOk());
    const Tensors parameters = job.workload().model().parameters();
    const torch::Tensor parameter =
        *std::ranges::find_if(parameters, &torch::Tensor::requires_grad);
    const torch::Tensor before = parameter.detach().clone();
    // The losses are read late, so that a step must not overwrite those of the one before.
    std::vector<Losses> steps(kSteps);
    for (int i = 0; i < kSteps; ++i) steps[i] = step.Run(BatchAt(job, i), i, 0.001 * (i + 1));
    for (const Losses& losses : steps) {
      for (const auto& [name, loss] : losses) outcome.losses.push_back(loss.value.item<double>());
    }
    EXPECT_EQ(step.replays(), captured ? kSteps : 0);
    outcome.digest = DigestAll(job, step);
    EXPECT_FALSE(parameter.equal(before));
  });
  return outcome;
}

namespace {

// The stand-in device is on the CPU, whatever the device under test.
TEST_P(StepTest, NoOperatorWaitsForTheDeviceOrMixesItWithTheHost) {
  for (const Overrides& variant : StepVariants()) {
    WithStandInDevice([&](torch::Device stand_in) {
      WithStep(variant, stand_in, [](Job& job, TrainingStep& step) {
        Batch batch = BatchAt(job, 0);
        const OpRecording recording = OpRecording::Record([&] { step.Run(batch, 0, 0.01); });
        EXPECT_THAT(recording.calls(), testing::Not(testing::IsEmpty()));
        for (const OpRecording::Call& call : recording.calls())
          EXPECT_FALSE(call.waits) << call.text;

        // Such a mistake would not show on an emulated GPU.
        for (auto& [name, tensor] : batch.tensors) tensor = tensor.cpu();
        EXPECT_THAT(
            [&] { step.Run(batch, 1, 0.01); },
            testing::ThrowsMessage<c10::Error>(testing::HasSubstr("both the host and the device")));
      });
    });
  }
}

// NCCL allows no mix of captured and eager collectives, nor of different captures.
TEST_P(StepTest, AllRanksReplayTheSameCaptureOrNone) {
  const auto on_each_rank = [](Job& job, TrainingStep& step) {
    ASSERT_THAT(step.WarmUp(), IsOk());
    const int rank = job.runtime().communicator.shard().rank;
    const int64_t share = job.runtime().config.global_batch_size() / 2;
    // Returns whether the step was replayed.
    const auto take = [&](const Batch& batch) {
      const int64_t before = step.replays();
      std::vector<std::string> calls = {};
      const OpRecording recording = OpRecording::Record([&] { step.Run(batch, 0, 0.001); });
      for (const OpRecording::Call& call : recording.calls()) {
        if (call.text.starts_with("all-")) calls.push_back(call.text);
      }
      const std::string issued = absl::StrJoin(calls, " ");
      EXPECT_THAT(job.runtime().communicator.Gather(issued), testing::Each(issued));
      return step.replays() > before;
    };
    EXPECT_TRUE(take(GenerateBatch(job.workload(), job.runtime().device, share)));
    if (job.workload().GenerateData()->HasFixedShapes()) return;
    // One rank gets a batch of an unusual shape, as an image with very many objects would cause.
    Batch odd = GenerateBatch(job.workload(), job.runtime().device, share);
    if (rank == 1) odd.tensors["more"] = odd.ids;
    EXPECT_FALSE(take(odd));
    // If batches come in several shapes, the two ranks' batches now fit different captures.
    EXPECT_EQ(take(GenerateBatch(job.workload(), job.runtime().device, share, /*number=*/rank)),
              GenerateEachShape(job.workload(), job.runtime().device, share).size() == 1);
    EXPECT_TRUE(take(GenerateBatch(job.workload(), job.runtime().device, share, /*number=*/1)));
  };
  WithStep({"threads=1"}, torch::kCPU, on_each_rank, /*ranks=*/2);
}

TEST_P(StepTest, TwoStepsCallTheSameOperatorsWithTheSameScalars) {
  for (const Overrides& variant : StepVariants()) {
    WithStep(variant, torch::kCPU, [](Job& job, TrainingStep& step) {
      const std::vector<OpRecording::Call> first = CallsOf(job, step, 1);
      const std::vector<OpRecording::Call> second = CallsOf(job, step, 2);
      ASSERT_FALSE(first.empty());
      ASSERT_EQ(first.size(), second.size());
      for (size_t i = 0; i < first.size(); ++i) ASSERT_EQ(first[i].text, second[i].text);
    });
  }
}

TEST_P(StepTest, TheWarmUpChangesNothing) {
  for (const Overrides& variant : StepVariants()) {
    WithStep(variant, TestGpu(), [](Job& job, TrainingStep& step) {
      step.Run(BatchAt(job, 0), 0, 0.01);  // As if resumed: the optimizer has state to lose.
      const std::string before = DigestAll(job, step);
      ASSERT_THAT(step.WarmUp(), IsOk());
      EXPECT_EQ(DigestAll(job, step), before);
    });
  }
}

TEST_P(StepTest, AGraphRepeatsEagerStepsBitForBit) {
  for (const Overrides& variant : StepVariants()) {
    const Outcome eager = Train(variant, /*captured=*/false);
    EXPECT_THAT(Train(variant, /*captured=*/true), testing::FieldsAre(eager.losses, eager.digest))
        << variant[0];
  }
}

TEST_P(StepTest, AGraphHoldsTheCollectives) {
  const Overrides group = {TestGpuCount() > 0 ? "distributed.backend=nccl"
                                              : "distributed.backend=gloo"};
  EXPECT_EQ(Train(group, /*captured=*/true).digest, Train({}, /*captured=*/false).digest);
}

TEST_P(StepTest, TheKernelsTogetherFollowTheirReferences) {
  const Outcome references = Train({"precision=fp32", "kernels=reference"}, /*captured=*/false);
  EXPECT_THAT(Train({"precision=fp32"}, /*captured=*/false).losses,
              testing::Pointwise(testing::DoubleNear(1e-3), references.losses));
}

}  // namespace
}  // namespace trainmark
