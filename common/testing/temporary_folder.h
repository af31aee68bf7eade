// A scratch folder for a test's files.

#ifndef TRAINMARK_COMMON_TESTING_TEMPORARY_FOLDER_H_
#define TRAINMARK_COMMON_TESTING_TEMPORARY_FOLDER_H_

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/log/absl_check.h"
#include "common/base/files.h"
#include "gtest/gtest.h"

namespace trainmark {

// Creates an empty folder, and removes it with all its contents on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = Path(testing::TempDir()) / "trainmark-XXXXXX";
    ABSL_PCHECK(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { RemoveRecursively(path_).IgnoreError(); }

  const Path& path() const { return path_; }

  // Writes the file `name` below this folder, creating any parent folders, and returns its path.
  Path Write(const Path& name, std::string_view contents) const {
    Path file = path_ / name;
    ABSL_CHECK_OK(CreateFolder(file.parent_path()));
    ABSL_CHECK_OK(WriteFileAtomically(file, contents));
    return file;
  }

 private:
  Path path_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_TEMPORARY_FOLDER_H_
