// A fast path is a tuned way to do something that also has a reference in plain ATen. It is
// declared beside its operator, and a program knows exactly those that it links:
//
//   const FastPath kSwish({.name = "swish", .on_gpu = true});
//
//   torch::Tensor Swish(const torch::Tensor& x) {
//     kSwish.Qualify({x}, [](const Tensors& copies) -> Tensors { return {Swish(copies[0])}; });
//     return kSwish.IsOn(x.device()) ? FusedSwish(x) : x * x.sigmoid();
//   }
//
// Under kernels=auto a GPU takes a path once it has qualified on that card; see docs/gpu.md.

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

enum class KernelChoice {
  kAuto,       // On a GPU, those that have qualified. On a CPU, those known to be faster there.
  kAll,        // Every one that exists for the device.
  kReference,  // None.
};

// One call of an operator, in a form that can be repeated with the fast path and without it.
struct OperatorCall {
  // The tensors that the call changes or is differentiated by. Any may be undefined.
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

  // Define it at namespace scope.
  explicit FastPath(const Declaration& declaration);
  FastPath(const FastPath&) = delete;
  FastPath& operator=(const FastPath&) = delete;

  const char* name() const { return declaration_.name; }
  bool ExistsOn(torch::Device device) const;

  // Whether to take it. `faster_on_cpu` is false for a call that a CPU should leave to the
  // reference unless the user asks otherwise.
  bool IsOn(torch::Device device, bool faster_on_cpu = true) const;

  // While this path is being qualified, repeats the call with it and without it, and compares the
  // results, their gradients, and what became of the operands. At other times it does nothing.
  // Call it just before IsOn, once the fast version is known to take these arguments.
  void Qualify(const Tensors& operands, absl::FunctionRef<Tensors(const Tensors& copies)> run,
               double tolerance = 0) const;

  // Whether Qualify would do anything, for a caller whose arguments take work to prepare.
  bool IsQualifying() const;

 private:
  const Declaration declaration_;
};

// Sets what IsOn answers, for the whole process. It starts as kAuto with nothing qualified. No
// other thread may be calling operators.
void ChooseKernels(KernelChoice choice, const FastPathsConfig& config = {});

// Whether the device takes a GPU's paths: it is one, or a CPU that emulates one.
bool ActsAsGpu(torch::Device device);

// Those that this program links, in order of name.
std::span<const FastPath* const> AllFastPaths();

// The names of those that are on.
std::vector<std::string> FastPathsInUse(torch::Device device);

// Receives every call of FastPath::Qualify, except those that it causes itself. Null turns that
// off.
using CallExaminer = std::function<void(const FastPath&, const OperatorCall&)>;
void SetCallExaminer(CallExaminer examiner);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_FAST_PATH_H_
