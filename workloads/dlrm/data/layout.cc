#include "workloads/dlrm/data/layout.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/foreign.h"

namespace trainmark::dlrm {
namespace {

// Removes the suffix from a file name, and returns the member of Part that holds such a file.
Path Part::* ConsumeFileSuffix(std::string_view& name) {
  if (absl::ConsumeSuffix(&name, "_dense.npy")) return &Part::dense;
  if (absl::ConsumeSuffix(&name, "_labels.npy")) return &Part::labels;
  if (absl::ConsumeSuffix(&name, "_sparse.npy")) return &Part::sparse;
  if (absl::ConsumeSuffix(&name, "_sparse_multi_hot.npz")) return &Part::multi_hot;
  for (const std::string_view ending : {".gz", ".txt", ".tsv", ".csv"}) {
    absl::ConsumeSuffix(&name, ending);
  }
  return &Part::text;
}

// A part's role and day number.
using SortKey = std::pair<Role, uint32_t>;

std::optional<SortKey> SortKeyOf(std::string_view stem) {
  if (stem == "train") return SortKey(Role::kTraining, 0);
  if (stem == "val" || stem == "valid" || stem == "validation")
    return SortKey(Role::kValidation, 0);
  if (stem == "test") return SortKey(Role::kUnlabelled, 0);
  uint32_t day = 0;
  if (absl::ConsumePrefix(&stem, "day_") && absl::SimpleAtoi(stem, &day))
    return SortKey(Role::kDay, day);
  return std::nullopt;
}

// Finds the day in loosely formed names, such as "day_3.zip", "Day-03" or "day3.gz.part".
std::optional<uint32_t> DayInFileName(std::string_view name) {
  if (!absl::StartsWithIgnoreCase(name, "day")) return std::nullopt;
  name.remove_prefix(std::min(name.find_first_not_of("_- ", 3), name.size()));
  uint32_t day = 0;
  return absl::SimpleAtoi(name.substr(0, name.find_first_not_of("0123456789")), &day)
             ? std::optional(day)
             : std::nullopt;
}

}  // namespace

absl::StatusOr<std::vector<Part>> FindParts(const Path& data) {
  if (Exists(data) && !IsFolder(data)) {
    const std::string name = absl::AsciiStrToLower(data.filename().string());
    std::string_view stem = name;
    ConsumeFileSuffix(stem);
    const bool validates = SortKeyOf(stem) == SortKey(Role::kValidation, 0);
    return std::vector<Part>{{name, validates ? Role::kValidation : Role::kDay, data}};
  }
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(data));
  std::map<SortKey, Part> found;
  for (const Path& file : entries) {
    const std::string name = absl::AsciiStrToLower(file.filename().string());
    std::string_view stem = name;
    Path Part::* const kind = ConsumeFileSuffix(stem);
    const std::optional<SortKey> key = SortKeyOf(stem);
    if (!key || IsFolder(file)) continue;
    Part& part = found.try_emplace(*key, std::string(stem), key->first).first->second;
    if (!(part.*kind).empty()) {
      return BadInput("%s and %s stand for the same rows; move one away", (part.*kind).string(),
                      file.filename().string());
    }
    part.*kind = file;
  }
  std::vector<Part> parts;
  parts.reserve(found.size());
  for (auto& [key, part] : found) parts.push_back(std::move(part));
  if (parts.empty()) {
    for (const Path& file : entries) {
      const MappedFile mapped = MappedFile::Open(file).value_or(MappedFile());
      if (file.extension() == ".gz" || file.extension() == ".json") continue;
      TM_RETURN_IF_ERROR(At(file.string(), RefuseForeignTable(mapped.contents())));
    }
    return BadInput(
        "%s holds no Criteo data: train.txt and val.txt, or day_<n>, plain or gzipped; or "
        "torchrec's day_<n>_dense.npy and the rest; or what `prepare` made",
        data.string());
  }
  if (parts.size() > 1 && parts[0].role == Role::kTraining && parts[1].role == Role::kDay) {
    return BadInput("%s has both %s and %s; give each data set a folder of its own", data.string(),
                    parts[0].stem, parts[1].stem);
  }
  return parts;
}

absl::Status CheckNoDayIsMissing(const Path& data, std::span<const Part> parts,
                                 bool wants_terabyte) {
  std::set<uint32_t> days;
  for (const Part& part : parts) {
    if (const auto key = SortKeyOf(part.stem); key && key->first == Role::kDay)
      days.insert(key->second);
  }
  if (days.empty() || !IsFolder(data)) return absl::OkStatus();
  constexpr std::string_view kOptOutHint = "or add allow.odd_data=true to do without it";
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(data));
  for (const Path& entry : entries) {
    const std::optional<uint32_t> day = DayInFileName(entry.filename().string());
    if (!day || days.contains(*day)) continue;
    return BadInput("%s is not read; make it a file day_%d, plain or gzipped, %s", entry.string(),
                    *day, kOptOutHint);
  }
  // Criteo's days are 0 to 23. All of them are required only if the data looks like the full set,
  // because a few days may be a deliberate subset, and a user's own days may be numbered from 1.
  const bool all =
      days.size() > 1 && (wants_terabyte || (days.size() > 12 && *days.rbegin() == 23));
  const uint32_t last = all ? std::max(*days.rbegin(), 23U) : *days.rbegin();
  for (uint32_t day = all ? 0 : *days.begin(); day < last || !days.contains(day); ++day) {
    if (!days.contains(day))
      return BadInput("%s lacks day_%d; fetch it, %s", data.string(), day, kOptOutHint);
  }
  return absl::OkStatus();
}

std::string DescribeParts(std::span<const Part> parts) {
  std::vector<std::string> stems;
  for (const Part& part : parts) stems.push_back(part.stem);
  return absl::StrJoin(stems, ", ");
}

Split SplitRows(std::span<const Part> parts, std::span<const int64_t> rows) {
  const int64_t before = std::accumulate(rows.begin(), rows.end() - 1, int64_t{0});
  const int64_t last = rows.back();
  if (parts.back().role == Role::kValidation) return {before, last};
  if (parts.size() > 1) return {before, DivideRoundingUp(last, 2)};
  const int64_t tenth = DivideRoundingUp(last, 10);
  return {last - tenth, tenth};
}

}  // namespace trainmark::dlrm
