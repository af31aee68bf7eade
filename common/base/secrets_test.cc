#include "common/base/secrets.h"

#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(SecretsTest, ADestinationKeepsOnlyWhatIsHarmless) {
  for (const char* plain :
       {"s3:bucket/a,b=c", "/logs/a,b=c", ":s3,region=eu,env_auth:bucket", ""}) {
    EXPECT_EQ(HideRemoteSecrets(plain), plain);
  }
  EXPECT_EQ(HideRemoteSecrets(":s3,region=eu,access_key_id=A,new_setting='x,'':y':bucket"),
            ":s3,region=eu,access_key_id=<hidden>,new_setting=<hidden>:bucket");
  EXPECT_EQ(HideRemoteSecrets("dav,url=\"https://me:p/a@ss@host/x\":logs"),
            "dav,url=\"https://<hidden>@host/x\":logs");
  EXPECT_EQ(HideRemoteSecrets(":http,url='https://host/?sig=1':"), ":http,url=<hidden>:");
  EXPECT_EQ(HideRemoteSecrets("https://me:pass@host/logs"), "https://<hidden>@host/logs");
}

TEST(SecretsTest, AMessageLosesThemToo) {
  EXPECT_EQ(HideRemoteSecretsIn("bad key \"hush\"", ":s3,key='hush':"), "bad key \"<hidden>\"");
}

TEST(SecretsTest, ALaunchersArgumentLosesTheValuesOfUnknownVariables) {
  for (const char* plain : {"--nodes=2", "NCCL_DEBUG=INFO", "--export=ALL"}) {
    EXPECT_EQ(HideArgumentSecrets(plain), plain);
  }
  EXPECT_EQ(HideArgumentSecrets("--export=ALL,NCCL_AUTH=a,b"), "--export=ALL,NCCL_AUTH=<hidden>");
  EXPECT_EQ(HideArgumentSecrets("proxy=http://me:a,'b@host"), "proxy=http://<hidden>@host");
}

TEST(SecretsTest, OnlyWholeNamesOfTheListAreRecorded) {
  EXPECT_TRUE(IsSafeToRecord("NCCL_DEBUG"));
  for (const char* name : {"NCCL_AUTH", "NCCL", "DEBUG", ""}) EXPECT_FALSE(IsSafeToRecord(name));
}

}  // namespace
}  // namespace trainmark
