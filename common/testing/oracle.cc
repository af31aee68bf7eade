#include "common/testing/oracle.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/log/absl_check.h"
#include "common/testing/temporary_folder.h"

namespace trainmark {

TensorFile RunOracle(const std::vector<std::string>& arguments) {
  const char* python = std::getenv("PYTHON");
  const char* script = std::getenv("ORACLE");
  ABSL_CHECK(python != nullptr && script != nullptr) << "the test's rule names no oracle";
  const TemporaryFolder folder;
  const Path output = folder.path() / "expected.safetensors";
  std::vector<const char*> command = {python, script, output.c_str()};
  for (const std::string& argument : arguments) command.push_back(argument.c_str());
  command.push_back(nullptr);

  pid_t child = 0;
  ABSL_CHECK_EQ(
      posix_spawn(&child, python, nullptr, nullptr, const_cast<char**>(command.data()), environ),
      0);
  int status = 0;
  ABSL_CHECK(waitpid(child, &status, 0) == child && status == 0) << script << " failed";
  return ReadTensorFile(output).value();
}

Path SampleData() {
  const char* folder = std::getenv("TRAINMARK_SAMPLE_DATA");
  return folder == nullptr ? "" : folder;
}

}  // namespace trainmark
