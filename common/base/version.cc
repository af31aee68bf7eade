#include "common/base/version.h"

#include "build_stamp.h"

namespace trainmark {

std::string ReleaseVersion() { return TRAINMARK_VERSION; }

std::string SourceCommit() { return TRAINMARK_COMMIT; }

std::string VersionAndCommit() { return ReleaseVersion() + " (commit " + SourceCommit() + ")"; }

}  // namespace trainmark
