// Connects a rank's device to the monitor of its health.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_CARD_H_
#define TRAINMARK_COMMON_TRAIN_RUN_CARD_H_

#include <memory>

#include "common/health/card_monitor.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Starts watching this rank's GPU. Returns null on a CPU, or if NVML cannot be used. An emulated
// GPU has the UUID "GPU-emulated-<rank>", which only a stand-in for NVML knows.
std::unique_ptr<CardMonitor> MonitorCard(const Runtime& runtime);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_CARD_H_
