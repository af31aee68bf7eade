#include "workloads/dlrm/data/row.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/dlrm/data/columns.h"

namespace trainmark::dlrm {
namespace {

constexpr int kFeatures = kDenseFeatures + kTables;
constexpr std::string_view kSeparators = "\t,;";

constexpr std::array<uint8_t, 256> kDigits = [] {
  std::array<uint8_t, 256> digits;
  digits.fill(0xFF);
  for (int i = 0; i < 16; ++i) digits["0123456789abcdef"[i]] = digits["0123456789ABCDEF"[i]] = i;
  return digits;
}();

// The fast path for nearly every field. Succeeds if the field is at most eight digits and nothing
// else.
template <uint32_t kBase>
bool ParseDigits(std::string_view field, uint32_t& number) {
  uint8_t highest = 0;
  number = 0;
  for (const unsigned char letter : field) {
    highest = std::max(highest, kDigits[letter]);
    number = number * kBase + kDigits[letter];
  }
  return highest < kBase && field.size() <= 8;
}

std::string_view StripField(std::string_view field) {
  field = absl::StripAsciiWhitespace(field);
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? absl::StripAsciiWhitespace(field.substr(1, field.size() - 2)) : field;
}

// Accepts "5.0", which is how pandas writes a column that has missing values. Rejects fractions,
// because "75.912" may be 75912 with a thousands separator.
bool ParseNumber(std::string_view field, float& number) {
  uint32_t whole = 0;
  const bool plain = ParseDigits<10>(field, whole) || ParseDigits<10>(StripField(field), whole);
  number = whole;
  return plain || (absl::SimpleAtof(StripField(field), &number) && std::isfinite(number) &&
                   number == std::trunc(number));
}

absl::Status BadField(int index, std::string_view field, std::string_view expected) {
  return BadInput("field %d is '%s', and should be %s", index + 1,
                  absl::CHexEscape(StripField(field).substr(0, 40)), expected);
}

absl::Status BadFieldCount(int64_t found, bool labelled) {
  return BadInput("it has %d field%s, and should have %d: %s13 counts and 26 ids", found,
                  found == 1 ? "" : "s", kFeatures + labelled, labelled ? "a label, " : "");
}

// A line is a header if it has names in place of all the counts, or if it is the column numbers 0,
// 1, 2 and so on, which pandas writes by default.
bool IsHeader(const std::vector<std::string_view>& fields) {
  int names = 0;
  int own_numbers = 0;
  for (int i = 0; i < std::ssize(fields); ++i) {
    float number = 0;
    const bool numeric = ParseNumber(fields[i], number);
    names += i < kDenseFeatures && !numeric && !absl::SimpleAtof(StripField(fields[i]), &number);
    own_numbers += numeric && number == i;
  }
  return names == kDenseFeatures || own_numbers == std::ssize(fields);
}

// Columns that FindColumns does not know are read by position, but their names reveal two common
// mistakes: columns that were sorted as text, which puts f10 before f2, and a label that is not the
// first of 40 columns.
absl::Status CheckHeader(const std::vector<std::string_view>& names) {
  const int first_count = names.size() - kFeatures;
  const auto number = [&](int i) {
    const std::string_view name = StripField(names[i]);
    int value = -1;
    return absl::SimpleAtoi(name.substr(name.find_last_not_of("0123456789") + 1), &value) ? value
                                                                                          : -1;
  };
  for (int i = first_count; i < std::ssize(names); ++i) {
    const bool follows = i != first_count && i != first_count + kDenseFeatures;
    if (absl::EqualsIgnoreCase(StripField(names[i]), "label") ||
        (follows && number(i) >= 0 && number(i) < number(i - 1))) {
      return BadInput(
          "column %d of %d is named '%s'; they must be the label, 13 counts and 26 ids, in order",
          i + 1, names.size(), absl::CHexEscape(StripField(names[i]).substr(0, 40)));
    }
  }
  return absl::OkStatus();
}

// Splits a line at the separators outside quotes, since other columns may hold any text.
void SplitFields(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  size_t start = 0;
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"' && line[start] == '"') quoted = !quoted;
    if (line[i] != separator || quoted) continue;
    fields.push_back(line.substr(start, i - start));
    start = i + 1;
  }
  fields.push_back(line.substr(start));
}

// Returns nullopt unless `line` is a header whose columns must be picked by their names.
absl::StatusOr<std::optional<Dialect>> DialectOfNamedColumns(std::string_view line,
                                                             char separator) {
  std::vector<std::string_view> names;
  SplitFields(line, separator, names);
  std::ranges::transform(names, names.begin(), StripField);
  TM_ASSIGN_OR_RETURN(std::vector<int> positions, FindColumns(names));
  if (positions.empty()) return std::nullopt;
  Dialect dialect = {separator, positions.size() > kFeatures, /*has_header=*/true};
  if (positions.size() < names.size() || !std::ranges::is_sorted(positions)) {
    dialect.columns = names.size();
    dialect.positions = std::move(positions);
  }
  return dialect;
}

// `position(i)` is where the i-th of the label, the counts and the ids is in the line, and `field`
// returns the text at a position.
absl::Status ParseFields(bool labelled, auto position, auto field, Row& row) {
  int next = 0;
  float label = 0;
  if (labelled) {
    const int at = position(next++);
    if (StripField(field(at)).empty() || !ParseNumber(field(at), label) ||
        (label != 0 && label != 1)) {
      return BadField(at, field(at), "the label, 0 or 1");
    }
  }
  row.label = label == 1;
  for (float& count : row.counts) {
    const int at = position(next++);
    if (!ParseNumber(field(at), count)) return BadField(at, field(at), "a whole number or empty");
  }
  for (uint32_t& id : row.ids) {
    const int at = position(next++);
    if (!ParseDigits<16>(field(at), id) && !ParseDigits<16>(StripField(field(at)), id)) {
      return BadField(at, field(at), "at most 8 hexadecimal digits");
    }
  }
  return absl::OkStatus();
}

absl::Status ParseNamedColumns(std::string_view line, const Dialect& dialect, Row& row) {
  thread_local std::vector<std::string_view> fields;
  SplitFields(line, dialect.separator, fields);
  if (std::ssize(fields) != dialect.columns) {
    return BadInput("it has %d fields, and the header has %d", fields.size(), dialect.columns);
  }
  return ParseFields(
      dialect.labelled, [&](int i) { return dialect.positions[i]; },
      [](int at) { return fields[at]; }, row);
}

}  // namespace

bool IsBlank(std::string_view line) { return line.find_first_not_of("\t,; \r") == line.npos; }

absl::StatusOr<Dialect> DetectDialect(std::string_view line) {
  if (absl::StrContains(line, '\0')) {
    return BadInput("it is not text in UTF-8; save it so, plain or gzipped");
  }
  if (absl::StrContains(absl::StripTrailingAsciiWhitespace(line), '\r')) {
    return BadInput("its lines end in a carriage return alone; save it with line feeds");
  }
  const auto count = [&](char separator) { return std::ranges::count(line, separator); };
  const char separator = std::ranges::max(kSeparators, {}, count);
  if (count(separator) == 0) return BadInput("it has no tabs or commas between its fields");
  if (count(separator) >= kMaxColumns) return BadInput("it has more than %d fields", kMaxColumns);
  TM_ASSIGN_OR_RETURN(const std::optional<Dialect> named, DialectOfNamedColumns(line, separator));
  if (named) return *named;
  std::vector<std::string_view> fields = absl::StrSplit(line, separator);
  const bool trailing = fields.size() == kFeatures + 2 && StripField(fields.back()).empty();
  if (trailing) fields.pop_back();
  if (fields.size() != kFeatures && fields.size() != kFeatures + 1) {
    absl::Status wrong = BadFieldCount(fields.size(), /*labelled=*/true);
    if (fields.size() < kFeatures) return wrong;
    return BadInput(
        "%s; other columns need a header that names these label, I1 to I13 and C1 to C26",
        wrong.message());
  }
  const bool has_header = IsHeader(fields);
  if (has_header) TM_RETURN_IF_ERROR(CheckHeader(fields));
  return Dialect{separator, fields.size() > kFeatures, has_header, trailing};
}

absl::Status ParseRow(std::string_view line, const Dialect& dialect, Row& row) {
  if (dialect.columns > 0) return ParseNamedColumns(line, dialect, row);
  const int expected = kFeatures + dialect.labelled;
  if (dialect.trailing_separator) {
    const size_t last = line.rfind(dialect.separator);
    if (last == line.npos || !StripField(line.substr(last + 1)).empty()) {
      return BadInput("it does not end in a separator, as the first line does");
    }
    line = line.substr(0, last);
  }
  // This loop is branchless, because the CPU cannot predict where a field ends.
  std::array<uint32_t, kFeatures + 3> starts = {};
  int found = 1;
  for (uint32_t i = 0; i < line.size() && found <= expected; ++i) {
    starts[found] = i + 1;
    found += line[i] == dialect.separator;
  }
  if (found != expected) {
    return BadFieldCount(std::ranges::count(line, dialect.separator) + 1, dialect.labelled);
  }
  starts[found] = line.size() + 1;
  const auto field = [&](int i) { return line.substr(starts[i], starts[i + 1] - starts[i] - 1); };
  return ParseFields(dialect.labelled, std::identity(), field, row);
}

}  // namespace trainmark::dlrm
