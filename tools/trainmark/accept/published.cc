#include "tools/trainmark/accept/published.h"

#include <algorithm>
#include <cmath>

namespace trainmark::cli::accept {
namespace {

constexpr std::string_view kA100 = "NVIDIA's A100 data sheet";
constexpr std::string_view kH100 = "NVIDIA's H100 data sheet";
constexpr std::string_view kH200 = "NVIDIA's H200 data sheet";
constexpr std::string_view kBlackwell = "NVIDIA's Blackwell data sheet (HGX B200)";

constexpr PublishedCard kPublishedCards[] = {
    {"NVIDIA A100-PCIE-40GB", 312, 1555, 4, kA100}, {"NVIDIA A100-SXM4-40GB", 312, 1555, 4, kA100},
    {"NVIDIA A100 80GB PCIe", 312, 1935, 4, kA100}, {"NVIDIA A100-SXM4-80GB", 312, 2039, 4, kA100},
    {"NVIDIA H100 PCIe", 756, 2000, 5, kH100},      {"NVIDIA H100 NVL", 835, 3900, 5, kH100},
    {"NVIDIA H100 80GB HBM3", 989, 3350, 5, kH100}, {"NVIDIA H200 NVL", 835, 4800, 5, kH200},
    {"NVIDIA H200", 989, 4800, 5, kH200},           {"NVIDIA B200", 2250, 7700, 5, kBlackwell},
};

}  // namespace

const PublishedCard* FindPublishedCard(std::string_view name) {
  const auto* card = std::ranges::find(kPublishedCards, name, &PublishedCard::name);
  return card == std::end(kPublishedCards) ? nullptr : card;
}

double PcieBytesPerSecond(int generation) { return std::ldexp(32e9, generation - 4); }

}  // namespace trainmark::cli::accept
