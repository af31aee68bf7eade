#include "workloads/dlrm/data/npy.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

// tests/workloads/criteo_test.py covers files that NumPy itself wrote, including archives.
namespace trainmark::dlrm {
namespace {

std::string Npy(std::string_view type, std::string_view shape, std::string_view bytes,
                std::string_view column_major = "False") {
  const std::string header = absl::StrCat("{'descr': '", type, "', 'fortran_order': ", column_major,
                                          ", 'shape': (", shape, "), }\n");
  return absl::StrCat("\x93NUMPY", std::string{1, 0, static_cast<char>(header.size()), 0}, header,
                      bytes);
}

TEST(NpyTest, ReadsTypeShapeAndBytes) {
  EXPECT_THAT(ParseNpy(Npy("<i2", "2, 1", "abcd")).value().shape, testing::ElementsAre(2, 1));
  const std::string file = Npy("|b1", "3,", "abc");
  EXPECT_THAT(ParseNpy(file),
              IsOkAndHolds(testing::FieldsAre("|b1", std::vector<int64_t>{3}, "abc")));
}

TEST(NpyTest, NamesWhatItCannotRead) {
  EXPECT_THAT(ParseNpy("0,1,2\n"), IsBadInputNaming("not a .npy"));
  EXPECT_THAT(ParseNpy(Npy(">i2", "2,", "abcd")), IsBadInputNaming("'>i2'"));
  EXPECT_THAT(ParseNpy(Npy("|O", "2,", "abcd")), IsBadInputNaming("'|O'"));
  EXPECT_THAT(ParseNpy(Npy("<i2", "2, 1", "abcd", "True")), IsBadInputNaming("column-major"));
  EXPECT_THAT(ParseNpy(Npy("<i2", "3,", "abcd")), IsBadInputNaming("takes 6 bytes", "has 4"));
  EXPECT_THAT(ParseNpy(Npy("<i8", "4611686018427387904, 4", "")), IsBadInputNaming("is not one"));
}

TEST(NpyTest, EveryCutIsRefused) {
  const std::string file = Npy("<f4", "1, 2", "abcdefgh");
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_FALSE(ParseNpy(file.substr(0, size)).ok()) << size;
    EXPECT_FALSE(ParseNpz(file.substr(0, size)).ok()) << size;
  }
}

}  // namespace
}  // namespace trainmark::dlrm
