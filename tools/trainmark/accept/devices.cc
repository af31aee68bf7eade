#include "tools/trainmark/accept/devices.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/trainmark/accept/cards.h"
#include "tools/trainmark/accept/published.h"

namespace trainmark::cli::accept {
namespace {

// How much longer than its peers, or than the baseline, a device may take for the same work. The
// measurements are brief, and CPUs vary much more than GPUs.
constexpr double kMaxGpuRateLag = 1.0 / 3;
constexpr double kMaxCpuRateLag = 1;
// A card's copies are slower if its rank happens to run on the other socket.
constexpr double kMaxHostLinkLag = 1;
// A card is shared if another process has it open for this share of the time.
constexpr double kMaxSharedTime = 0.1;

struct RateFloor {
  double rate = 0;
  std::string basis = {};
};

// Of two middle values it returns the higher, so that a slow device does not lower its own floor.
std::optional<double> UsualRate(std::span<const RankRecord> ranks, const std::string& device_kind,
                                const RateKind& kind) {
  std::vector<double> rates;
  for (const RankRecord& rank : ranks) {
    if (rank.kind == device_kind && rank.rates.contains(kind.key))
      rates.push_back(rank.rates.at(kind.key));
  }
  std::ranges::sort(rates);
  return rates.empty() ? std::nullopt : std::optional(rates[rates.size() / 2]);
}

// The newest generation that any of the hosts offers its card.
int PcieGenerationOf(const Trial& trial, const PeerGroup& group, const PublishedCard& card) {
  const double offered = HighestReading(trial.ranks, group[0]->kind, Gauge::kPcieMaxGeneration);
  return offered > 0 ? std::min<double>(offered, card.pcie_generation) : card.pcie_generation;
}

double PeakOf(const Trial& trial, const PeerGroup& group, const PublishedCard& card,
              const RateKind& kind) {
  if (&kind == &kMatrixProduct) return 1e12 * card.tflops;
  if (&kind == &kMemory) return 1e9 * card.memory_gb_per_second;
  const double lanes = HighestReading(trial.ranks, group[0]->kind, Gauge::kPcieWidth);
  return PcieBytesPerSecond(PcieGenerationOf(trial, group, card)) * (lanes > 0 ? lanes / 16 : 1);
}

// Returns the highest of the floors that apply, or a rate of 0 if none does.
RateFloor FloorOf(const PeerGroup& group, const PublishedCard* card, const RateKind& kind,
                  const VerdictBuilder& builder) {
  RateFloor highest;
  const auto raise = [&](double share, std::optional<double> rate, std::string_view whose) {
    if (!rate || share * *rate <= highest.rate) return;
    highest = {share * *rate,
               absl::StrFormat("%.0f%% of %s %s", 100 * share, whose, kind.Format(*rate))};
  };
  // The host link depends on the server too, so a system that is known to be good overrules its
  // peak.
  const bool is_host_link = &kind == &kHostToDevice || &kind == &kDeviceToHost;
  const bool is_vouched_for = builder.baseline() != nullptr || builder.options().is_baseline;
  if (card != nullptr && !(is_host_link && is_vouched_for))
    raise(kind.floor, PeakOf(builder.trial(), group, *card, kind), "the published peak of");
  const std::string& device = group[0]->kind;
  const double max_lag = is_host_link       ? kMaxHostLinkLag
                         : group[0]->is_gpu ? kMaxGpuRateLag
                                            : kMaxCpuRateLag;
  const double share = 1 / (1 + builder.AtLeast(max_lag));
  if (group.size() > 1) raise(share, UsualRate(builder.trial().ranks, device, kind), "the usual");
  if (const Trial* good = builder.baseline())
    raise(share, UsualRate(good->ranks, device, kind), "the baseline's");
  return highest;
}

// Returns the published figures of the group's card, or null if they cannot be used.
const PublishedCard* ChooseFigures(const PeerGroup& group, VerdictBuilder& builder) {
  const RankRecord& first = *group[0];
  if (!first.is_gpu) return nullptr;
  const PublishedCard* card = first.rates.empty() ? nullptr : FindPublishedCard(first.device_name);
  if (card != nullptr) {
    builder.AddNote(absl::StrFormat("the peaks of %s are from %s; Trainmark has not measured them",
                                    card->name, card->source));
    if (const int generation = PcieGenerationOf(builder.trial(), group, *card);
        generation < card->pcie_generation) {
      builder.AddNote(absl::StrFormat("the hosts offer PCIe %d to cards that can use PCIe %d",
                                      generation, card->pcie_generation));
    }
  } else if (builder.options().baseline.empty() && !builder.options().is_baseline &&
             !builder.trial().failure) {
    builder.AddDoubt("%s was compared with %s, so all may be slow alike; give --baseline",
                     first.kind, kNoPublishedFigures);
    builder.EndCriterion("figures for " + first.kind, "none", "published, or a baseline");
  }
  return card;
}

void JudgeSharedCards(VerdictBuilder& builder) {
  std::map<std::string, int> ranks_on_card;
  for (const RankRecord& rank : builder.trial().ranks) {
    if (rank.card) ++ranks_on_card[rank.card->uuid];
  }
  std::optional<double> worst;
  for (const RankRecord& rank : builder.trial().ranks) {
    const auto processes = rank.card ? rank.card->health[Gauge::kProcesses] : std::nullopt;
    if (!processes) continue;
    const double others = std::max(*processes - ranks_on_card[rank.card->uuid], 0.0);
    worst = std::max(worst.value_or(0), others);
    if (others <= kMaxSharedTime) continue;
    builder.AddFinding(
        rank, "contended",
        absl::StrFormat("processes from outside the job used its card, %.1f on average", others));
  }
  if (!worst) return;
  builder.EndCriterion("other processes on a card, on average", absl::StrFormat("%.2f", *worst),
                       absl::StrFormat("%.2f", kMaxSharedTime));
}

std::map<std::string, int> GpusByHost(const Trial& trial) {
  std::map<std::string, int> counts;
  for (const RankRecord& rank : trial.ranks) counts[rank.host] += rank.is_gpu;
  return counts;
}

}  // namespace

std::string RateKind::Format(double rate) const {
  return this == &kMatrixProduct ? absl::StrFormat("%.*f TFLOP/s", rate < 1e13 ? 3 : 0, rate / 1e12)
                                 : FormatBandwidth(rate);
}

void JudgeContention(VerdictBuilder& builder) {
  JudgeSharedCards(builder);
  const double limit = builder.AtLeast(kMaxContention);
  std::optional<double> worst;
  for (const RankRecord& rank : builder.trial().ranks) {
    worst = std::max(worst, rank.contention);
    if (!(rank.contention > limit)) continue;
    builder.AddFinding(
        rank, "contended",
        absl::StrFormat("work from outside the job made it wait for a core %.0f%% as "
                        "long as it ran; %.0f%% is tolerated",
                        100 * *rank.contention, 100 * limit));
  }
  if (worst)
    builder.EndCriterion("processor time lost to other work", Percent(*worst), Percent(limit));
}

void CountGpus(VerdictBuilder& builder) {
  const std::map<std::string, int> counts = GpusByHost(builder.trial());
  if (counts.empty() || builder.options().is_baseline) return;
  const Trial* good = builder.baseline();
  const int expected = good != nullptr ? std::ranges::min(GpusByHost(*good) | std::views::values)
                                       : std::ranges::max(counts | std::views::values);
  if (expected == 0) return;
  for (const auto& [host, count] : counts) {
    if (count >= expected) continue;
    builder.AddDoubt("%d GPUs of %s took part, and %d of %s", count, host, expected,
                     good != nullptr ? "each host in the baseline" : "another host");
  }
  builder.EndCriterion("GPUs of a host",
                       absl::StrCat(std::ranges::min(counts | std::views::values)),
                       absl::StrCat("at least ", expected));
}

void JudgeRates(const PeerGroup& group, VerdictBuilder& builder) {
  const PublishedCard* card = ChooseFigures(group, builder);
  for (const RateKind* kind : kRateKinds) {
    const RateFloor floor = FloorOf(group, card, *kind, builder);
    double lowest = INFINITY;
    for (const RankRecord* rank : group) {
      const auto rate = rank->rates.find(kind->key);
      if (rate == rank->rates.end()) continue;
      lowest = std::min(lowest, rate->second);
      if (rate->second >= floor.rate || builder.Excuses(rank->rank)) continue;
      builder.AddFinding(*rank, "slow_device",
                         absl::StrFormat("%s: %s, which is under %s", kind->name,
                                         kind->Format(rate->second), floor.basis));
    }
    if (floor.rate == 0 || std::isinf(lowest)) continue;
    builder.EndCriterion(kind->name, kind->Format(lowest),
                         absl::StrCat("at least ", kind->Format(floor.rate), ", ", floor.basis));
  }
}

}  // namespace trainmark::cli::accept
