#include "common/device/fast_path.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/cleanup/cleanup.h"
#include "absl/log/absl_check.h"

namespace trainmark {
namespace {

struct Registry {
  std::vector<const FastPath*> paths;
  KernelChoice choice = KernelChoice::kAuto;
  FastPathsConfig config;
  QualifyHook hook;
  bool in_hook = false;
};

Registry& TheRegistry() {
  static absl::NoDestructor<Registry> registry;
  return *registry;
}

}  // namespace

FastPath::FastPath(const Declaration& declaration) : declaration_(declaration) {
  std::vector<const FastPath*>& paths = TheRegistry().paths;
  const auto name_of = [](const FastPath* path) { return std::string_view(path->name()); };
  const auto place = std::ranges::lower_bound(paths, name_of(this), {}, name_of);
  ABSL_CHECK(place == paths.end() || name_of(*place) != name())
      << "two fast paths are named " << name();
  paths.insert(place, this);
}

bool FastPath::ExistsOn(torch::Device device) const {
  return ActsAsGpu(device) ? declaration_.on_gpu : declaration_.on_cpu != OnCpu::kAbsent;
}

bool FastPath::IsOn(torch::Device device, bool faster_on_cpu) const {
  const Registry& registry = TheRegistry();
  const FastPathsConfig& config = registry.config;
  const auto is_among = [&](const auto& names) { return std::ranges::count(names, name()) > 0; };
  if (!ExistsOn(device) || is_among(config.off())) return false;
  if (is_among(config.on())) return true;
  if (registry.choice != KernelChoice::kAuto) return registry.choice == KernelChoice::kAll;
  if (ActsAsGpu(device)) return is_among(config.qualified());
  // Paths are never qualified on a CPU, but an acceptance baseline may still have pinned the set of
  // paths to use.
  return declaration_.on_cpu == OnCpu::kByDefault && faster_on_cpu &&
         (!config.has_qualified_on() || is_among(config.qualified()));
}

bool FastPath::IsQualifying() const {
  return declaration_.on_gpu && TheRegistry().hook && !TheRegistry().in_hook;
}

void FastPath::Qualify(const Tensors& operands, absl::FunctionRef<Tensors(const Tensors&)> run,
                       double tolerance) const {
  if (!IsQualifying()) return;
  TheRegistry().in_hook = true;
  const absl::Cleanup done = [] { TheRegistry().in_hook = false; };
  TheRegistry().hook(*this, {operands, run, tolerance});
}

void ChooseKernels(KernelChoice choice, const FastPathsConfig& config) {
  TheRegistry().choice = choice;
  TheRegistry().config = config;
}

bool ActsAsGpu(torch::Device device) {
  return device.is_cuda() || TheRegistry().config.emulate_gpu();
}

std::span<const FastPath* const> AllFastPaths() { return TheRegistry().paths; }

std::vector<std::string> FastPathsInUse(torch::Device device) {
  std::vector<std::string> names;
  for (const FastPath* path : AllFastPaths()) {
    if (path->IsOn(device)) names.emplace_back(path->name());
  }
  return names;
}

void SetQualifyHook(QualifyHook hook) { TheRegistry().hook = std::move(hook); }

}  // namespace trainmark
