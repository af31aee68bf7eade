// The tables and figures that the text of a verdict and its page share.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_TABLES_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_TABLES_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/verdict.h"

namespace trainmark::cli::accept {

inline constexpr size_t kMaxRanksListed = 32;

// The first row is the header.
using Cells = std::vector<std::vector<std::string>>;

struct Figure {
  std::string value;
  std::string caption;
};

// Picks up to `limit` ranks, preferring those with a finding and then the slowest. Returns them in
// rank order.
std::vector<const RankRecord*> MostNotable(const Trial& trial, const Verdict& verdict,
                                           size_t limit);

// The step times of the most notable ranks, and the sentence that explains them.
Cells RankCells(const Trial& trial, const Verdict& verdict);
std::string Legend(const Trial& trial);

Cells FindingCells(const Verdict& verdict, size_t limit);
Cells CriterionCells(const Trial& trial, const Verdict& verdict);

std::optional<double> SamplesPerSecond(const Trial& trial);
std::vector<Figure> FiguresOf(const Trial& trial);
std::string Heading(const Trial& trial);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_TABLES_H_
