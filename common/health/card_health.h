// What NVML reports about one GPU over a stretch of time, and what in that report is a fault.
//
//   HealthAccumulator accumulator;
//   accumulator.Add(card.Read());  // About once a second.
//   for (const std::string& fault : Faults(accumulator.health())) Report(fault);

#ifndef TRAINMARK_COMMON_HEALTH_CARD_HEALTH_H_
#define TRAINMARK_COMMON_HEALTH_CARD_HEALTH_H_

#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/formats/json.h"

namespace trainmark {

// docs/logs.md gives each gauge's unit, and how its readings are combined over time.
enum class Gauge {
  kTemperature,
  kPower,
  kPowerLimit,
  kEnergy,
  kSmClock,
  kMemoryClock,
  kPowerCapped,
  kThermallyThrottled,
  kHardwareSlowdown,
  kCorrectedEccErrors,
  kUncorrectedEccErrors,
  kRemappedRows,
  kRemapPending,
  kRemapFailed,
  kPcieGeneration,
  kPcieMaxGeneration,
  kPcieWidth,
  kPcieMaxWidth,
  kPcieReplays,
  kNvLinksUp,
  kProcesses,
  kLost,
};
inline constexpr size_t kGaugeCount = static_cast<size_t>(Gauge::kLost) + 1;

// One reading of a card, or many readings combined. A gauge is empty if the card or its driver does
// not support it, which is never a fault.
struct CardHealth {
  // Throws Json::exception if a field has the wrong type.
  static CardHealth FromJson(const Json& json);
  Json ToJson() const;

  std::optional<double>& operator[](Gauge gauge) { return gauges[static_cast<size_t>(gauge)]; }
  std::optional<double> operator[](Gauge gauge) const { return gauges[static_cast<size_t>(gauge)]; }

  std::array<std::optional<double>, kGaugeCount> gauges = {};
  std::set<int> xids = {};  // The driver's codes of the errors that it reported.
};

// Combines readings in constant memory.
class HealthAccumulator {
 public:
  void Add(const CardHealth& reading);
  const CardHealth& health() const { return health_; }

  // Starts a new stretch of time. Counters such as the energy count on from their last reading.
  void Restart();

 private:
  CardHealth health_;
  CardHealth last_;
  std::array<int, kGaugeCount> counts_ = {};
};

// A card that is throttled for a greater share of the time than this has a cooling or power fault.
inline constexpr double kMaxThrottledShare = 0.05;

// These return phrases that complete "the card ...".
//
// Signs that the card is broken.
std::vector<std::string> Faults(const CardHealth& health);
// Throttling for more than `min_share` of the time. Running at the power limit is normal under
// load, and does not count.
std::vector<std::string> Throttling(const CardHealth& health,
                                    double min_share = kMaxThrottledShare);
// What is worth knowing but is no fault by itself.
std::vector<std::string> Remarks(const CardHealth& health);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_HEALTH_CARD_HEALTH_H_
