#include "common/train/qualify/verdict_cache.h"

#include <memory>
#include <string>
#include <utility>

#include "common/base/file_lock.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/formats/json_parser.h"

namespace trainmark::qualify {
namespace {

constexpr int kFormatVersion = 1;

std::string ShortDigest(std::string_view text) { return Sha256().Add(text).Finish().substr(0, 24); }

}  // namespace

CachedVerdict::CachedVerdict(const Path& cache, Json key) : key_(std::move(key)) {
  if (!cache.empty()) file_ = cache / "qualified" / (ShortDigest(ToText(key_)) + ".json");
}

std::optional<Verdict> CachedVerdict::Read() const {
  Json record = ParseJsonObject(ReadFile(file_).value_or("")).value_or(Json::object());
  const bool intact = record["format_version"] == kFormatVersion && record["key"] == key_ &&
                      record["verdict_sha256"] == ShortDigest(ToText(record["verdict"]));
  if (!intact) return std::nullopt;
  return record["verdict"].get<Verdict>();
}

absl::Status CachedVerdict::Write(const Verdict& verdict) const {
  if (file_.empty()) return absl::FailedPreconditionError("there is no cache; give --cache");
  const Json record = {{"format_version", kFormatVersion},
                       {"key", key_},
                       {"verdict", verdict},
                       {"verdict_sha256", ShortDigest(ToText(verdict))}};
  TM_RETURN_IF_ERROR(CreateFolder(file_.parent_path()));
  return WriteFileAtomically(file_, ToText(record, 2) + "\n");
}

absl::StatusOr<std::unique_ptr<FileLock>> CachedVerdict::LockCard(std::string_view card,
                                                                  Journal& journal) const {
  if (file_.empty() || !CreateFolder(file_.parent_path()).ok()) return nullptr;
  auto lock = FileLock::Await(file_.parent_path() / (ShortDigest(card) + ".lock"), [&] {
    journal.Say("waiting for another process that is qualifying on this card");
  });
  if (!lock.ok() && !IsInterruption(lock.status())) return nullptr;
  return lock;
}

}  // namespace trainmark::qualify
