// A square map with a cell for each pair of things, such as the links between hosts.

#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_PAIR_MAP_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_PAIR_MAP_H_

#include <cstddef>
#include <string>
#include <vector>

#include "tools/trainmark/page/html.h"

namespace trainmark::cli {

struct PairMap {
  struct Cell {
    size_t first;  // These two are indices into `names`.
    size_t second;
    double quality;  // Drawn red below 0.5, amber below 0.85, and otherwise green.
    std::string label;
  };

  std::vector<std::string> names;
  std::vector<Cell> cells;
};

// Each cell is drawn on both sides of the diagonal. A large map has no labels in its cells, and
// its red cells are ringed so that they can be seen.
Html Draw(const PairMap& map);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_PAIR_MAP_H_
