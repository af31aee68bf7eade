// Reports the libraries that a program linked with LibTorch loads, for `trainmark doctor`. It
// prints one line of JSON with the fields of `Libraries` in tools/trainmark/doctor/system.h. With
// --try_gpus it also runs a small computation on each GPU.

#include <link.h>

#include <filesystem>
#include <iostream>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/base/exceptions.h"
#include "common/base/status_macros.h"
#include "common/data/nvjpeg.h"
#include "common/device/cuda.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/formats/json.h"
#include "common/kernels/pixels/pixels.h"
#include "torch/cuda.h"
#include "torch/version.h"

namespace trainmark {
namespace {

// Returns the paths of the loaded libraries whose file names start with the regex `pattern`.
std::set<std::string> Loaded(const char* pattern) {
  std::vector<std::filesystem::path> all;
  const auto add = [](dl_phdr_info* library, size_t /*size*/, void* list) {
    static_cast<decltype(all)*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &all);
  const std::regex name(absl::StrCat(pattern, "[.-].*"));
  std::set<std::string> found;
  for (const auto& file : all) {
    if (std::regex_match(file.filename().string(), name)) found.insert(weakly_canonical(file));
  }
  return found;
}

// Runs one Trainmark kernel, one cuDNN kernel and one LibTorch kernel on GPU `index` of `count`.
absl::Status TryGpu(int index, int count) {
  TM_ASSIGN_OR_RETURN(const torch::Device device, FindDevice("cuda", {index, count}));
  MakeCurrent(device);
  ChooseKernels(KernelChoice::kAll);
  const torch::Tensor ones =
      NormalizePixels(torch::ones({1, 8, 8, 3}, torch::dtype(torch::kByte).device(device)), {},
                      torch::zeros(3, device), torch::ones(3, device));
  const auto sum = torch::conv2d(ones, torch::ones({8, 3, 1, 1}, device)).sum().item<double>();
  if (sum == 8 * ones.numel()) return absl::OkStatus();
  return absl::InternalError("a convolution gave a wrong result");
}

std::string NvrtcError() {
  const auto error =
      CatchExceptions([]() -> absl::StatusOr<std::string> { return cuda::TryRuntimeCompiler(); });
  return error.value_or(std::string(error.status().message()));
}

Json Examine(bool try_gpus) {
  Json versions = cuda::LibraryVersions();
  versions["LibTorch"] = TORCH_VERSION;
  if (cuda::IsBuiltIn()) versions["nvJPEG"] = Nvjpeg::Version();
  std::vector<std::string> gpu_errors(try_gpus && cuda::IsBuiltIn() ? torch::cuda::device_count()
                                                                    : 0);
  for (size_t i = 0; i < gpu_errors.size(); ++i) {
    const absl::Status status = CatchExceptions([&] { return TryGpu(i, gpu_errors.size()); });
    gpu_errors[i] = status.message().substr(0, status.message().find('\n'));
  }
  return {{"libtorch", *Loaded("libtorch_cpu").begin()},
          {"cuda_build", cuda::IsBuiltIn()},
          {"versions", versions},
          {"openmp_runtimes", Loaded("lib(gomp|omp|iomp5)")},
          {"nvrtc_error", NvrtcError()},
          {"gpu_errors", gpu_errors}};
}

}  // namespace
}  // namespace trainmark

int main(int argc, char** argv) {
  const absl::Status status = trainmark::CatchExceptions([&] {
    const bool try_gpus = argc > 1 && argv[1] == std::string("--try_gpus");
    std::cout << trainmark::ToText(trainmark::Examine(try_gpus)) << "\n";
    return absl::OkStatus();
  });
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
