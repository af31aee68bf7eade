// The registry of fast paths. A fast path is a tuned implementation of something that also has a
// reference in plain ATen. Each is declared beside its operator, so a program knows exactly the
// fast paths that it links:
//
//   const FastPath kSwish({.name = "swish", .on_gpu = true});
//
//   torch::Tensor Swish(const torch::Tensor& x) {
//     kSwish.Qualify({x}, [](const Tensors& copies) -> Tensors { return {Swish(copies[0])}; });
//     return kSwish.IsOn(x.device()) ? FusedSwish(x) : x * x.sigmoid();
//   }
//
// Under kernels=auto, a GPU uses a fast path only after the path has qualified, which means that it
// has been checked against its reference on that card. See docs/gpu.md.

#ifndef TRAINMARK_COMMON_DEVICE_FAST_PATH_H_
#define TRAINMARK_COMMON_DEVICE_FAST_PATH_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/device/fast_path.pb.h"
#include "torch/types.h"

namespace trainmark {

using Tensors = std::vector<torch::Tensor>;

// Which fast paths are on, before the exceptions in FastPathsConfig.
enum class KernelChoice {
  kAuto,       // On a GPU, the paths that have qualified. On a CPU, the paths known to be faster.
  kAll,        // Every path that exists for the device.
  kReference,  // No path.
};

// One call of an operator, in a form that can be repeated with the fast path and without it.
struct OperatorCall {
  // The tensors that the call modifies, or whose gradients it computes. Any may be undefined.
  const Tensors& operands;
  // Calls the operator on copies of the operands, and returns its results.
  absl::FunctionRef<Tensors(const Tensors& copies)> run;
  // The relative error that results may have on top of rounding.
  double tolerance;
};

class FastPath {
 public:
  enum class OnCpu { kAbsent, kOnRequest, kByDefault };

  struct Declaration {
    const char* name;  // As in the keys fast_paths.on and fast_paths.off.
    OnCpu on_cpu = OnCpu::kAbsent;
    bool on_gpu = false;
  };

  // Registers the path. Define each FastPath at namespace scope.
  explicit FastPath(const Declaration& declaration);
  FastPath(const FastPath&) = delete;
  FastPath& operator=(const FastPath&) = delete;

  const char* name() const { return declaration_.name; }
  bool ExistsOn(torch::Device device) const;

  // Whether the operator should use this path on `device`. Pass false as `faster_on_cpu` for a call
  // that a CPU should leave to the reference unless the user asks for the path.
  bool IsOn(torch::Device device, bool faster_on_cpu = true) const;

  // During qualification, repeats the call with this path on and off, and compares the results,
  // their gradients and the final values of the operands. At other times it does nothing. Call it
  // just before IsOn, once you know that the fast version supports these arguments. OperatorCall
  // describes the parameters.
  void Qualify(const Tensors& operands, absl::FunctionRef<Tensors(const Tensors& copies)> run,
               double tolerance = 0) const;

  // Whether Qualify would do anything. A caller can then skip preparing costly arguments.
  bool IsQualifying() const;

 private:
  const Declaration declaration_;
};

// Sets which paths are on, for the whole process. The initial setting is kAuto with nothing
// qualified. No other thread may be calling operators at the time.
void ChooseKernels(KernelChoice choice, const FastPathsConfig& config = {});

// Whether `device` follows the GPU code paths: it is a GPU, or a CPU with fast_paths.emulate_gpu
// set.
bool ActsAsGpu(torch::Device device);

// Returns the fast paths that this program links, sorted by name.
std::span<const FastPath* const> AllFastPaths();

// Returns the names of the fast paths that are on for `device`.
std::vector<std::string> FastPathsInUse(torch::Device device);

// Installs a hook that receives every call of FastPath::Qualify, except the nested calls that the
// hook itself causes. A null hook ends qualification.
using QualifyHook = std::function<void(const FastPath&, const OperatorCall&)>;
void SetQualifyHook(QualifyHook hook);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_FAST_PATH_H_
