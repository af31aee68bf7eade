// The release and the commit that this program was built from.

#ifndef TRAINMARK_COMMON_BASE_VERSION_H_
#define TRAINMARK_COMMON_BASE_VERSION_H_

#include <string>

namespace trainmark {

// Such as "0.2.0".
std::string ReleaseVersion();

// Twelve hexadecimal digits, followed by "-dirty" if tracked files had been edited. It is "unknown"
// for source code that came with neither its git folder nor a file named COMMIT.
std::string SourceCommit();

// Such as "0.2.0 (commit 0123456789ab)".
std::string VersionAndCommit();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_VERSION_H_
