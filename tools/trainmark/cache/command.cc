#include "tools/trainmark/cache/command.h"

#include <algorithm>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "common/base/cache_folder.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/logging/progress_line.h"
#include "tools/trainmark/cache/contents.h"

namespace trainmark::cli {
namespace {

bool IsOrLiesIn(const CacheItem& item, const std::string& name) {
  return item.name == name || item.name.starts_with(name + "/");
}

// Returns all items if `names` is empty.
absl::StatusOr<std::vector<CacheItem>> ChooseItems(const Path& cache,
                                                   std::span<const std::string> names) {
  TM_ASSIGN_OR_RETURN(std::vector<CacheItem> items, ListCache(cache));
  for (const std::string& name : names) {
    if (std::ranges::none_of(items, [&](const CacheItem& item) { return IsOrLiesIn(item, name); }))
      return BadInput("%s has no '%s'; 'trainmark cache list' shows the names", cache.string(),
                      name);
  }
  std::erase_if(items, [&](const CacheItem& item) {
    return !names.empty() &&
           std::ranges::none_of(names, [&](const auto& name) { return IsOrLiesIn(item, name); });
  });
  return items;
}

void PrintItems(const Path& cache, std::span<const CacheItem> items, bool as_json) {
  Json json = {{"cache", cache.string()}, {"items", Json::array()}};
  std::string text;
  int64_t bytes = 0;
  for (const CacheItem& item : items) {
    bytes += item.bytes;
    json["items"].push_back({{"name", item.name},
                             {"holds", item.holds},
                             {"bytes", item.bytes},
                             {"has_vocabulary", item.has_vocabulary}});
    absl::StrAppendFormat(&text, "%10s  %-36s  %s%s\n", FormatBytes(item.bytes), item.name,
                          item.holds, item.has_vocabulary ? ", with a vocabulary" : "");
  }
  absl::StrAppendFormat(&text, "%10s  in %s\n", FormatBytes(bytes), cache.string());
  std::cout << (as_json ? ToText(json, 2) + "\n" : text);
}

absl::Status Prune(const Path& cache, std::span<const CacheItem> items,
                   std::span<const std::string> names, std::ostream& log) {
  int64_t freed = 0;
  for (const CacheItem& item : items) {
    if (IsBeingPrepared(cache, item)) {
      log << "kept " << item.name << ", which another process is preparing\n";
      continue;
    }
    const bool is_named = std::ranges::count(names, item.name) > 0;
    TM_ASSIGN_OR_RETURN(const int64_t bytes, RemoveFromCache(cache, item, !is_named));
    freed += bytes;
  }
  log << "freed " << FormatBytes(freed) << "\n";
  return absl::OkStatus();
}

absl::StatusOr<Exit> ListOrPrune(const Installation& /*installation*/, const Flags& flags) {
  const std::string& action = flags.operands()[0];
  if (action != "list" && action != "prune")
    return BadInput("cache cannot '%s'; %s", action, Suggest(action, {{"list", "prune"}}));
  const Path cache =
      flags.Has("cache") ? NormalizedPath(flags.Text("cache")) : DefaultCacheFolder();
  if (cache.empty()) return BadInput("HOME is not set, so name a folder with --cache");
  if (flags.Has("cache") && !IsFolder(cache))
    return BadInput("--cache=%s is not a folder", flags.Text("cache"));
  std::vector<std::string> names;
  for (const std::string& name : std::span(flags.operands()).subspan(1))
    names.emplace_back(absl::StripSuffix(name, "/"));
  TM_ASSIGN_OR_RETURN(std::vector<CacheItem> items, ChooseItems(cache, names));
  std::ostream& log = flags.Has("json") ? std::cerr : std::cout;
  if (action == "prune") {
    TM_RETURN_IF_ERROR(Prune(cache, items, names, log));
    TM_ASSIGN_OR_RETURN(items, ListCache(cache));
  }
  PrintItems(cache, items, flags.Has("json"));
  if (std::ranges::any_of(items, &CacheItem::has_vocabulary))
    log << "predict needs the vocabularies, so prune removes one only if you give its whole name\n";
  return Exit::kSuccess;
}

}  // namespace

Subcommand CacheCommand() {
  static constexpr Flag kFlags[] = {kCacheFlag, kJsonFlag};
  return {.name = "cache",
          .help = "list the prepared data, or remove all of it or the named parts",
          .flags = kFlags,
          .run = ListOrPrune,
          .operands = "list|prune [NAME...]",
          .example = "prune video-frames-v2"};
}

}  // namespace trainmark::cli
