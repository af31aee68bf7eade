#include "common/base/sha256.h"

#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(Sha256Test, GivesTheStandardsAnswerInParts) {
  EXPECT_EQ(Sha256().Add("a").Add("bc").Finish(),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace trainmark
