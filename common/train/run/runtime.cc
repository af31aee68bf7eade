#include "common/train/run/runtime.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "ATen/Parallel.h"
#include "common/base/machine.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/device/graph.h"
#include "common/device/precision.h"
#include "common/kernels/arena_allocator.h"

namespace trainmark {
namespace {

// Returns `configured` if it is positive, or else this rank's share of the `cores`, up to `limit`.
int ThreadsForRank(int configured, int cores, const Communicator& communicator, int limit) {
  return configured > 0 ? configured
                        : std::clamp(cores / communicator.rendezvous().ranks_on_cores, 1, limit);
}

void SetUpLibTorch(const RunConfig& config, int threads, bool can_capture) {
  at::set_num_threads(threads);
  AllocateTensorsFromArena();
  FastPathsConfig exceptions = config.fast_paths();
  if (!can_capture) exceptions.add_off(kGraph.name());
  ChooseKernels(config.kernels() == RunConfig::all         ? KernelChoice::kAll
                : config.kernels() == RunConfig::reference ? KernelChoice::kReference
                                                           : KernelChoice::kAuto,
                exceptions);
  at::Context& context = at::globalContext();
  context.setBenchmarkCuDNN(!config.deterministic());
  context.setDeterministicAlgorithms(config.deterministic(), /*warn_only=*/false);
  context.setDeterministicFillUninitializedMemory(false);
  if (config.deterministic()) setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", /*overwrite=*/0);
}

}  // namespace

Runtime::Runtime(RunConfig run_config, torch::Device own_device, Communicator& all_ranks,
                 Journal& log)
    : config(std::move(run_config)),
      device(own_device),
      device_name(DeviceName(device)),
      precision(SelectPrecision(config.precision(), device)),
      // LibTorch's count leaves out hyperthreads and follows OMP_NUM_THREADS.
      threads(ThreadsForRank(config.threads(), std::min(at::get_num_threads(), UsableCores()),
                             all_ranks, UsableCores())),
      loader_threads(ThreadsForRank(config.loader().threads(), UsableCores(), all_ranks, 16)),
      communicator(all_ranks),
      side_communicator(all_ranks.ForAnotherThread("side")),
      journal(log) {
  Activate();
}

void Runtime::Activate() const {
  SetUpLibTorch(config, threads, communicator.CanBeCaptured(device));
}

}  // namespace trainmark
