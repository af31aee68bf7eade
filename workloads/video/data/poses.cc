#include "workloads/video/data/poses.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/pickle.h"
#include "common/formats/pickled_array.h"

namespace trainmark::video {
namespace {

constexpr std::array<std::string_view, 3> kColumns = {"x", "y", "yaw"};

absl::StatusOr<NumberArray<double>> Entry(const Pickle& pickle, std::string_view name) {
  for (const auto& [key, value] : pickle.root().Entries()) {
    if (key != name) continue;
    absl::StatusOr<NumberArray<double>> array = ReadDoubleArray(*value);
    TM_RETURN_IF_ERROR(At(name, array.status()));
    return array;
  }
  return BadInput("it is no dict with the key '%s'", name);
}

std::vector<std::string> Fields(std::string_view line) {
  const size_t found = std::string_view(";\t,").find_first_of(line);
  std::vector<std::string> fields;
  if (found == std::string_view::npos) {
    fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
  } else {
    fields = absl::StrSplit(line, ";\t,"[found]);
  }
  for (std::string& field : fields) {
    absl::StrReplaceAll({{"\"", ""}, {",", "."}}, &field);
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
};

absl::StatusOr<Columns> FromHeader(const std::vector<std::string>& names) {
  Columns columns = {.count = names.size(), .named = true};
  for (size_t i = 0; i < kColumns.size(); ++i) {
    if (std::ranges::count(names, kColumns[i]) != 1) {
      return BadInput("the header needs one column each named x, y and yaw; see '%s'", kColumns[i]);
    }
    columns.places[i] = std::ranges::find(names, kColumns[i]) - names.begin();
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

}  // namespace

absl::StatusOr<std::vector<Pose>> ParsePickledPoses(std::string_view bytes) {
  TM_ASSIGN_OR_RETURN(const Pickle pickle, Pickle::Take(bytes));
  TM_ASSIGN_OR_RETURN(const NumberArray<double> position, Entry(pickle, "position"));
  TM_ASSIGN_OR_RETURN(const NumberArray<double> yaw, Entry(pickle, "yaw"));
  if (position.shape != std::vector<int64_t>{std::ssize(yaw.values), 2}) {
    return BadInput("it has %d yaws, so position must be %d rows of x and y", yaw.values.size(),
                    yaw.values.size());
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
  std::vector<Pose> poses;
  Columns columns;
  const std::string lines = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  int number = 0;
  for (std::string_view line : absl::StrSplit(lines, '\n')) {
    const std::string place = absl::StrCat("line ", ++number);
    // NumPy writes a header as a comment.
    const bool comment = absl::ConsumePrefix(&line, "#");
    const std::vector<std::string> fields = Fields(line);
    if (fields.empty()) continue;
    const bool starts = poses.empty() && !columns.named;
    if (double unused = 0; starts && !absl::SimpleAtod(fields.back(), &unused)) {
      const absl::StatusOr<Columns> header = FromHeader(fields);
      if (!comment) TM_RETURN_IF_ERROR(At(place, header.status()));
      columns = header.value_or(columns);
    } else if (!comment) {
      const absl::StatusOr<Pose> pose = ParseRow(fields, columns);
      TM_RETURN_IF_ERROR(At(place, pose.status()));
      poses.push_back(*pose);
    }
  }
  return poses;
}

}  // namespace trainmark::video
