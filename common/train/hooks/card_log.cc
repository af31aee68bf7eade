#include "common/train/hooks/card_log.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/distributed/collectives/gather_json.h"
#include "common/formats/run_files.h"
#include "common/health/card_health.h"
#include "common/logging/deferred_file.h"
#include "common/train/run/card.h"

namespace trainmark {

CardLog::CardLog(const Runtime& runtime) : runtime_(runtime), monitor_(MonitorCard(runtime)) {}

absl::StatusOr<std::unique_ptr<CardLog>> CardLog::Start(const Runtime& runtime,
                                                        const Path& run_folder) {
  std::unique_ptr<CardLog> log(new CardLog(runtime));
  if (!log->monitor_) return log;
  const Path folder = run_folder / kCardsFolder;
  TM_RETURN_IF_ERROR(CreateFolder(folder));
  TM_ASSIGN_OR_RETURN(
      log->file_,
      ContinueLog(folder / absl::StrCat("rank-", runtime.communicator.shard().rank, ".jsonl")));
  log->writer_.emplace(std::chrono::seconds(10), [self = log.get()] { self->WriteLine(); });
  return log;
}

void CardLog::WriteLine() {
  Json line = {{"time_ms", NowMilliseconds()}};
  line.update(monitor_->TakeRecent().ToJson());
  // A full disk ends the run through its other files.
  file_->Append(ToText(line) + "\n").IgnoreError();
}

// The last line is written after a failure too, since it may hold the cause.
void CardLog::Stop() {
  if (!writer_) return;
  writer_.reset();
  WriteLine();
}

Json CardLog::Finish() {
  Stop();
  const Json cards = GatherJson(monitor_ ? monitor_->Report() : Json(), runtime_.communicator);
  // Ranks may share a card.
  std::map<std::string, std::optional<double>> joules_by_card;
  for (size_t rank = 0; rank < cards.size(); ++rank) {
    if (cards[rank].is_null()) continue;
    const CardHealth health = CardHealth::FromJson(cards[rank]["health"]);
    joules_by_card[cards[rank]["uuid"]] = health[Gauge::kEnergy];
    for (const std::vector<std::string>& phrases : {Faults(health), Throttling(health)}) {
      for (const std::string& phrase : phrases) {
        runtime_.journal.Say(absl::StrFormat(
            "warning: the card of %s %s", runtime_.communicator.rendezvous().Name(rank), phrase));
      }
    }
  }
  if (joules_by_card.empty()) return Json::object();
  Json fields = {{"cards", cards}, {"energy_joules", nullptr}};
  bool is_complete = std::ranges::none_of(cards, &Json::is_null);
  double joules = 0;
  for (const auto& [uuid, used] : joules_by_card) {
    is_complete &= used.has_value();
    joules += used.value_or(0);
  }
  if (!is_complete) return fields;
  runtime_.journal.Say(absl::StrFormat("the GPUs used %.4g kWh", joules / 3.6e6));
  fields["energy_joules"] = joules;
  return fields;
}

}  // namespace trainmark
