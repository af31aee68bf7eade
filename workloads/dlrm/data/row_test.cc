#include "workloads/dlrm/data/row.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::dlrm {
namespace {

std::string LineWith(int field, const std::string& text, std::string_view separator = "\t") {
  std::vector<std::string> fields(40, "1");
  fields[field] = text;
  return absl::StrJoin(fields, separator);
}

TEST(RowTest, CountsAndIdsAreReadAsPeopleWriteThem) {
  Row row;
  for (const auto& [text, count] : std::vector<std::pair<std::string, float>>{
           {"", 0}, {"-3", -3}, {"5.0", 5}, {" \"17\" ", 17}, {"4000000000", 4e9}, {"1e3", 1000}}) {
    ASSERT_THAT(ParseRow(LineWith(13, text), {}, row), IsOk());
    EXPECT_EQ(row.counts[12], count);
  }
  for (const auto& [text, id] : std::vector<std::pair<std::string, uint32_t>>{
           {"", 0}, {"\r", 0}, {"ffffffff", 0xFFFFFFFF}, {"\"0A\"\r", 10}, {"1e3", 0x1E3}}) {
    ASSERT_THAT(ParseRow(LineWith(39, text), {}, row), IsOk());
    EXPECT_EQ(row.ids[25], id);
  }
}

TEST(RowTest, ABadFieldIsNamed) {
  Row row;
  EXPECT_THAT(ParseRow(LineWith(0, "2"), {}, row), IsBadInputNaming("field 1 is '2'", "label"));
  EXPECT_THAT(ParseRow(LineWith(0, ""), {}, row), IsBadInputNaming("field 1 is ''"));
  EXPECT_THAT(ParseRow(LineWith(3, "inf"), {}, row), IsBadInputNaming("field 4 is 'inf'"));
  EXPECT_THAT(ParseRow(LineWith(3, "75.912"), {}, row), IsBadInputNaming("a whole number"));
  EXPECT_THAT(ParseRow(LineWith(14, "123456789"), {}, row), IsBadInputNaming("field 15", "8 hex"));
  EXPECT_THAT(ParseRow(LineWith(20, "\x1b[0m"), {}, row), IsBadInputNaming("'\\x1b[0m'"));
  EXPECT_THAT(ParseRow(LineWith(5, "1\t1\t1"), {}, row), IsBadInputNaming("42 fields"));
  EXPECT_THAT(ParseRow("1\t2", {}, row), IsBadInputNaming("2 fields"));
}

TEST(RowTest, TheFirstLineGivesTheDialect) {
  using testing::FieldsAre;
  using testing::IsEmpty;
  EXPECT_THAT(DetectDialect(LineWith(0, "0", ";")),
              IsOkAndHolds(FieldsAre(';', true, false, false, 0, IsEmpty())));
  EXPECT_THAT(DetectDialect(LineWith(0, "0").substr(2)),
              IsOkAndHolds(FieldsAre('\t', false, false, false, 0, IsEmpty())));
  EXPECT_THAT(DetectDialect(absl::StrJoin(std::vector<std::string>(40, "name"), ",")),
              IsOkAndHolds(FieldsAre(',', true, true, false, 0, IsEmpty())));
  // A row with one bad field is an error, and must not be mistaken for a header.
  EXPECT_THAT(DetectDialect(LineWith(0, "yes")),
              IsOkAndHolds(FieldsAre('\t', true, false, false, 0, IsEmpty())));
  EXPECT_THAT(DetectDialect(LineWith(0, "0", " ")), IsBadInputNaming("no tabs or commas"));
}

TEST(RowTest, AHeaderThatShowsAnotherOrderIsFollowedOrRefused) {
  std::vector<std::string> names = {"label"};
  for (int i = 0; i < 39; ++i)
    names.push_back(absl::StrCat(i < 13 ? "I" : "C", i < 13 ? i : i - 13));
  const auto detect = [&] { return DetectDialect(absl::StrJoin(names, ",")); };
  EXPECT_THAT(detect(), IsOk());
  std::sort(names.begin() + 1, names.begin() + 14);
  const int position_of_i2 = 6;  // It follows I0, I1, I10, I11 and I12.
  EXPECT_EQ(detect().value().positions.at(3), position_of_i2);
  // With one stem for all columns, the names do not tell the counts from the ids.
  for (int i = 0; i < 39; ++i) names[i + 1] = absl::StrCat("f", i);
  std::sort(names.begin() + 1, names.end());
  EXPECT_THAT(detect(), IsBadInputNaming("is named 'f2'"));
  names.pop_back();
  EXPECT_THAT(detect(), IsBadInputNaming("column 1 of 39 is named 'label'"));
}

}  // namespace
}  // namespace trainmark::dlrm
