// Keeps credentials out of logs, run folders, reports and submissions, which people pass on.

#ifndef TRAINMARK_COMMON_BASE_SECRETS_H_
#define TRAINMARK_COMMON_BASE_SECRETS_H_

#include <string>
#include <string_view>

namespace trainmark {

// What stands in the place of a secret.
inline constexpr std::string_view kHidden = "<hidden>";

// `text` without the user and password of any URL in it.
std::string HideUrlPasswords(std::string_view text);

// A destination for rclone may carry settings, as in ":s3,region=eu,secret_access_key=k:bucket".
// This hides the value of each that is not known to be harmless, and the passwords of URLs.
std::string HideRemoteSecrets(std::string_view destination);

// `message` without anything that HideRemoteSecrets would hide of `destination`.
std::string HideRemoteSecretsIn(std::string_view message, std::string_view destination);

// One word of a launcher's command may set variables, as "--export=ALL,NCCL_AUTH=x" does. This
// hides the passwords of URLs, and everything after the name of a variable that is not safe to
// record.
std::string HideArgumentSecrets(std::string_view word);

// Whether an environment variable bears on speed or placement, and is known to hold no secret.
bool IsSafeToRecord(std::string_view variable);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_SECRETS_H_
