#include "common/formats/safetensors.h"

#include <string>

#include "common/base/random.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

std::string Written() {
  const Safetensors contents = {.tensors = {{"bytes", {"U8", {3}, "abc"}},
                                            {"empty", {"F32", {0, 4}, ""}},
                                            {"scalar", {"I64", {}, "12345678"}}},
                                .metadata = {{"note", "\"é\""}}};
  const TemporaryFolder folder;
  EXPECT_THAT(WriteSafetensors(contents, folder.path() / "a"), IsOk());
  return *ReadFile(folder.path() / "a");
}

std::string WithHeader(const std::string& header) {
  return static_cast<char>(header.size()) + std::string(7, '\0') + header + "12345678";
}

TEST(SafetensorsTest, ReadsWhatItWroteWithEachTensorAligned) {
  const std::string file = Written();
  const Safetensors read = *ParseSafetensors(file);
  EXPECT_EQ(read.tensors.at("bytes").bytes, "abc");
  EXPECT_THAT(read.tensors.at("empty").shape, testing::ElementsAre(0, 4));
  EXPECT_EQ(read.tensors.at("scalar").bytes, "12345678");
  EXPECT_EQ((read.tensors.at("scalar").bytes.data() - file.data()) % 8, 0);
  EXPECT_EQ(read.metadata.at("note"), "\"é\"");
}

TEST(SafetensorsTest, RefusesAFileCutAnywhere) {
  const std::string file = Written();
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_THAT(ParseSafetensors(file.substr(0, size)).status(), IsBadInputNaming("")) << size;
  }
}

TEST(SafetensorsTest, RefusesHeadersThatLie) {
  const auto parse = [](const std::string& fields) {
    return ParseSafetensors(WithHeader(R"({"w":{"dtype":"F32",)" + fields + "}}")).status();
  };
  EXPECT_THAT(parse(R"("shape":[2],"data_offsets":[0,8])"), IsOk());
  EXPECT_THAT(parse(R"("shape":[3],"data_offsets":[0,8])"), IsBadInputNaming("tensor w"));
  EXPECT_THAT(parse(R"("shape":[-1,-2],"data_offsets":[0,8])"), IsBadInputNaming("shape"));
  EXPECT_THAT(parse(R"("shape":[4611686018427387906],"data_offsets":[0,8])"),
              IsBadInputNaming("shape"));
  EXPECT_THAT(parse(R"("shape":[2.5],"data_offsets":[0,8])"), IsBadInputNaming("shape"));
  EXPECT_THAT(parse(R"("shape":[2],"data_offsets":[0,1e300])"), IsBadInputNaming("data_offsets"));
  EXPECT_THAT(parse(R"("shape":"2","data_offsets":[0,8])"), IsBadInputNaming("header"));
}

TEST(SafetensorsTest, AnyTensorsComeBackAsTheyWent) {
  const std::pair<const char*, int> types[] = {{"BOOL", 1}, {"BF16", 2}, {"F32", 4}, {"I64", 8}};
  const TemporaryFolder folder;
  for (int trial = 0; trial < 50; ++trial) {
    RandomStream random(RandomKey(1, "tensors"), trial, 0);
    std::string noise(1024, 0);
    for (char& byte : noise) byte = random.Bits();
    Safetensors written;
    for (int64_t left = random.Below(8); left > 0; --left) {
      auto [type, bytes] = types[random.Below(4)];
      std::vector<int64_t> shape(random.Below(4));
      for (int64_t& side : shape) bytes *= side = random.Below(5);
      const std::string name = {static_cast<char>(random.Below(128)),
                                static_cast<char>(random.Below(128))};
      written.tensors[name] = {type, shape, std::string_view(noise).substr(left, bytes)};
    }
    ASSERT_THAT(WriteSafetensors(written, folder.path() / "a"), IsOk());
    const std::string file = ReadFile(folder.path() / "a").value();
    const Safetensors read = ParseSafetensors(file).value();
    ASSERT_EQ(read.tensors.size(), written.tensors.size());
    for (const auto& [name, tensor] : written.tensors) {
      EXPECT_THAT(read.tensors.at(name),
                  testing::FieldsAre(tensor.dtype, tensor.shape, tensor.bytes));
    }
  }
}

}  // namespace
}  // namespace trainmark
