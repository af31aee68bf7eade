// The peak rates that NVIDIA publishes for common cards. Trainmark has measured none of them.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PUBLISHED_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PUBLISHED_H_

#include <string_view>

namespace trainmark::cli::accept {

struct PublishedCard {
  std::string_view name;  // As the driver gives it.
  double tflops;          // Of dense bf16 products: half of the figure "with sparsity".
  double memory_gb_per_second;
  int pcie_generation;  // Of 16 lanes.
  std::string_view source;
};

// Returns null unless the name matches exactly, since variants of a card differ in speed, and a MIG
// slice has only a part of it.
const PublishedCard* FindPublishedCard(std::string_view name);

// The bytes per second that 16 lanes of PCIe carry in each direction, before any overhead.
double PcieBytesPerSecond(int generation);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_PUBLISHED_H_
