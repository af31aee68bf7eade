#include "common/health/card_health.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace trainmark {
namespace {

enum class Fold { kMax, kMin, kMean, kGrowth };

struct GaugeSpec {
  const char* name;
  Fold fold;
};

// In the order of Gauge. An idle card lowers its PCIe generation, so the best reading counts.
constexpr std::array<GaugeSpec, kGaugeCount> kGauges = {{{"temperature_c", Fold::kMax},
                                                         {"power_watts", Fold::kMean},
                                                         {"power_limit_watts", Fold::kMin},
                                                         {"energy_joules", Fold::kGrowth},
                                                         {"sm_clock_mhz", Fold::kMean},
                                                         {"memory_clock_mhz", Fold::kMean},
                                                         {"power_capped", Fold::kMean},
                                                         {"thermally_throttled", Fold::kMean},
                                                         {"hardware_slowdown", Fold::kMean},
                                                         {"corrected_ecc_errors", Fold::kGrowth},
                                                         {"uncorrected_ecc_errors", Fold::kMax},
                                                         {"remapped_rows", Fold::kMax},
                                                         {"remap_pending", Fold::kMax},
                                                         {"remap_failed", Fold::kMax},
                                                         {"pcie_generation", Fold::kMax},
                                                         {"pcie_max_generation", Fold::kMax},
                                                         {"pcie_width", Fold::kMax},
                                                         {"pcie_max_width", Fold::kMax},
                                                         {"pcie_replays", Fold::kGrowth},
                                                         {"nvlinks_up", Fold::kMin},
                                                         {"processes", Fold::kMean},
                                                         {"lost", Fold::kMax}}};

// Whether a faulty program can cause this Xid on a healthy card.
bool IsApplicationXid(int xid) {
  return std::ranges::count(std::array{13, 31, 43, 45, 68, 109}, xid) > 0;
}

bool IsBelow(std::optional<double> value, std::optional<double> limit) {
  return value && limit && *value < *limit;
}

// Adds `format`, filled in with the count, if the count is positive.
void AddCount(const absl::FormatSpec<double>& format, std::optional<double> count,
              std::vector<std::string>& phrases) {
  if (count > 0) phrases.push_back(absl::StrFormat(format, *count));
}

}  // namespace

CardHealth CardHealth::FromJson(const Json& json) {
  CardHealth health = {.xids = json.value("xids", std::set<int>())};
  for (size_t i = 0; i < kGaugeCount; ++i) {
    if (json.contains(kGauges[i].name)) health.gauges[i] = json[kGauges[i].name].get<double>();
  }
  return health;
}

Json CardHealth::ToJson() const {
  Json json = Json::object();
  for (size_t i = 0; i < kGaugeCount; ++i) {
    if (const auto value = gauges[i]) json[kGauges[i].name] = std::round(1000 * *value) / 1000;
  }
  if (!xids.empty()) json["xids"] = xids;
  return json;
}

void HealthAccumulator::Add(const CardHealth& reading) {
  health_.xids.insert(reading.xids.begin(), reading.xids.end());
  for (size_t i = 0; i < kGaugeCount; ++i) {
    const std::optional<double> now = reading.gauges[i];
    if (!now) continue;
    std::optional<double>& folded = health_.gauges[i];
    const double before = folded.value_or(*now);
    switch (kGauges[i].fold) {
      case Fold::kMax:
        folded = std::max(before, *now);
        break;
      case Fold::kMin:
        folded = std::min(before, *now);
        break;
      case Fold::kMean:
        folded = before + (*now - before) / ++counts_[i];
        break;
      case Fold::kGrowth:
        // A counter falls only when it is reset.
        folded = folded.value_or(0) + std::max(*now - last_.gauges[i].value_or(*now), 0.0);
        break;
    }
    last_.gauges[i] = now;
  }
}

void HealthAccumulator::Restart() {
  health_ = {};
  counts_ = {};
}

std::vector<std::string> Faults(const CardHealth& health) {
  std::vector<std::string> faults;
  if (health[Gauge::kLost] > 0) faults.emplace_back("has fallen off the bus");
  for (const int xid : health.xids) {
    if (!IsApplicationXid(xid)) faults.push_back(absl::StrFormat("reported Xid %d", xid));
  }
  AddCount("has had uncorrectable ECC errors since the driver loaded (%.0f)",
           health[Gauge::kUncorrectedEccErrors], faults);
  if (health[Gauge::kRemapFailed] > 0) faults.emplace_back("could not remap a bad memory row");
  if (health[Gauge::kRemapPending] > 0)
    faults.emplace_back("needs a reset to remap a bad memory row");
  return faults;
}

std::vector<std::string> Throttling(const CardHealth& health, double min_share) {
  std::vector<std::string> phrases;
  if (const double share = health[Gauge::kThermallyThrottled].value_or(0); share > min_share) {
    phrases.push_back(absl::StrFormat("was thermally throttled %.0f%% of the time", 100 * share));
    if (const auto degrees = health[Gauge::kTemperature])
      absl::StrAppendFormat(&phrases.back(), ", at up to %.0f C", *degrees);
  }
  if (const double share = health[Gauge::kHardwareSlowdown].value_or(0); share > min_share) {
    phrases.push_back(
        absl::StrFormat("was slowed by its power supply or board %.0f%% of the time", 100 * share));
  }
  return phrases;
}

std::vector<std::string> Remarks(const CardHealth& health) {
  std::vector<std::string> remarks;
  for (const int xid : health.xids) {
    if (IsApplicationXid(xid))
      remarks.push_back(absl::StrFormat("reported Xid %d, which a program can cause", xid));
  }
  AddCount("corrected ECC errors (%.0f)", health[Gauge::kCorrectedEccErrors], remarks);
  AddCount("has remapped memory rows (%.0f)", health[Gauge::kRemappedRows], remarks);
  // Some servers give every card a narrow slot.
  if (IsBelow(health[Gauge::kPcieWidth], health[Gauge::kPcieMaxWidth]) ||
      IsBelow(health[Gauge::kPcieGeneration], health[Gauge::kPcieMaxGeneration])) {
    const auto of = [&](Gauge gauge) { return health[gauge].value_or(0); };
    remarks.push_back(absl::StrFormat("runs PCIe %.0f x%.0f where it could run PCIe %.0f x%.0f",
                                      of(Gauge::kPcieGeneration), of(Gauge::kPcieWidth),
                                      of(Gauge::kPcieMaxGeneration), of(Gauge::kPcieMaxWidth)));
  }
  AddCount("resent PCIe packets (%.0f)", health[Gauge::kPcieReplays], remarks);
  return remarks;
}

}  // namespace trainmark
