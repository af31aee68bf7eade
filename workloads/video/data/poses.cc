#include "workloads/video/data/poses.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/pickle.h"
#include "common/formats/pickled_array.h"

namespace trainmark::video {
namespace {

constexpr std::array<std::string_view, 3> kColumns = {"x", "y", "yaw"};
constexpr std::string_view kSeparators = ";\t,";  // In order of precedence.

absl::StatusOr<NumberArray<double>> ReadArrayEntry(const Pickle& pickle, std::string_view name) {
  for (const auto& [key, value] : pickle.root().Entries()) {
    if (key != name) continue;
    absl::StatusOr<NumberArray<double>> array = ReadDoubleArray(*value);
    TM_RETURN_IF_ERROR(At(name, array.status()));
    return array;
  }
  return BadInput("it is no dict with the key '%s'", name);
}

// Removes the quotes, and replaces each separator between quotes by a decimal point.
std::string Unquote(std::string_view line) {
  std::string plain;
  bool quoted = false;
  for (const char letter : line) {
    quoted ^= letter == '"';
    if (letter != '"') plain += quoted && absl::StrContains(kSeparators, letter) ? '.' : letter;
  }
  return plain;
}

std::vector<std::string> Fields(std::string_view quoted) {
  const std::string line = Unquote(quoted);
  const size_t found = kSeparators.find_first_of(line);
  std::vector<std::string> fields;
  if (found == std::string_view::npos) {
    fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
  } else {
    fields = absl::StrSplit(line, kSeparators[found]);
  }
  for (std::string& field : fields) {
    std::ranges::replace(field, ',', '.');
    absl::StripAsciiWhitespace(&field);
    absl::AsciiStrToLower(&field);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

struct Columns {
  std::array<size_t, 3> places = {0, 1, 2};
  size_t count = 3;
  bool named = false;
  std::optional<size_t> order = {};  // A column of frame numbers or times, if any.
};

absl::StatusOr<Columns> FromHeader(const std::vector<std::string>& names) {
  Columns columns = {.count = names.size(), .named = true};
  for (size_t i = 0; i < kColumns.size(); ++i) {
    if (std::ranges::count(names, kColumns[i]) != 1) {
      return BadInput("the header needs one column each named x, y and yaw; see '%s'", kColumns[i]);
    }
    columns.places[i] = std::ranges::find(names, kColumns[i]) - names.begin();
  }
  for (const char* name : {"frame", "index", "t", "time", "timestamp"}) {
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) columns.order = found - names.begin();
  }
  return columns;
}

absl::StatusOr<Pose> ParseRow(const std::vector<std::string>& fields, const Columns& columns) {
  if (fields.size() > columns.count || fields.size() <= std::ranges::max(columns.places)) {
    return BadInput("it has %d fields, and %s", fields.size(),
                    columns.named ? absl::StrCat("the header has ", columns.count)
                                  : "without a header it needs three: x, y and yaw");
  }
  Pose pose;
  for (size_t i = 0; i < pose.size(); ++i) {
    const std::string& field = fields[columns.places[i]];
    if (!absl::SimpleAtod(field, &pose[i]) || !std::isfinite(pose[i])) {
      return BadInput("%s is '%s', which is no finite number", kColumns[i], field);
    }
  }
  return pose;
}

struct Table {
  absl::Status Add(std::string_view line) {
    const bool starts = poses.empty() && !columns.named;
    // After the first row, a comment needs a space after its "#". Otherwise a spreadsheet's #DIV/0!
    // would be skipped as a comment.
    const bool comment = (starts || line.starts_with("# ")) && absl::ConsumePrefix(&line, "#");
    const std::vector<std::string> fields = Fields(line);
    if (fields.empty()) return absl::OkStatus();
    if (double unused = 0; starts && !absl::SimpleAtod(fields.back(), &unused)) {
      // NumPy writes a header as a comment.
      if (comment && std::ranges::count(fields, "x") == 0) return absl::OkStatus();
      TM_ASSIGN_OR_RETURN(columns, FromHeader(fields));
      return absl::OkStatus();
    }
    if (comment) return absl::OkStatus();
    TM_ASSIGN_OR_RETURN(poses.emplace_back(), ParseRow(fields, columns));
    double place = 0;
    if (columns.order && *columns.order < fields.size() &&
        absl::SimpleAtod(fields[*columns.order], &place) && place < std::exchange(latest, place)) {
      return BadInput("%g is less than in the row before; sort the rows by frame", place);
    }
    return absl::OkStatus();
  }

  std::vector<Pose> poses;
  Columns columns;
  double latest = -INFINITY;
};

}  // namespace

absl::StatusOr<std::vector<Pose>> ParsePickledPoses(std::string_view bytes) {
  TM_ASSIGN_OR_RETURN(const Pickle pickle, Pickle::Take(bytes));
  TM_ASSIGN_OR_RETURN(const NumberArray<double> position, ReadArrayEntry(pickle, "position"));
  TM_ASSIGN_OR_RETURN(const NumberArray<double> yaw, ReadArrayEntry(pickle, "yaw"));
  if (position.shape != std::vector<int64_t>{std::ssize(yaw.values), 2}) {
    return BadInput("it has %d yaws, so position must be as many rows of x and y, and not [%s]",
                    yaw.values.size(), absl::StrJoin(position.shape, ", "));
  }
  std::vector<Pose> poses(yaw.values.size());
  for (size_t i = 0; i < poses.size(); ++i) {
    poses[i] = {position.values[2 * i], position.values[2 * i + 1], yaw.values[i]};
    if (!std::ranges::all_of(poses[i], [](double value) { return std::isfinite(value); })) {
      return BadInput("pose %d is not finite", i);
    }
  }
  return poses;
}

absl::StatusOr<std::vector<Pose>> ParsePoseTable(std::string_view text) {
  Table table;
  for (int number = 1; const std::string_view line : absl::StrSplit(text, '\n')) {
    TM_RETURN_IF_ERROR(At(absl::StrCat("line ", number++), table.Add(line)));
  }
  return std::move(table.poses);
}

}  // namespace trainmark::video
