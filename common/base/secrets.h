// Redacts credentials from logs, run folders, reports and submissions, since people share those
// files.

#ifndef TRAINMARK_COMMON_BASE_SECRETS_H_
#define TRAINMARK_COMMON_BASE_SECRETS_H_

#include <string>
#include <string_view>

namespace trainmark {

// The text that replaces a secret.
inline constexpr std::string_view kHidden = "<hidden>";

// Returns `text` with the user name and password of every URL hidden.
std::string HideUrlPasswords(std::string_view text);

// An rclone destination may carry settings, as in ":s3,region=eu,secret_access_key=k:bucket". This
// hides the value of every setting that is not known to be harmless, and the passwords of URLs.
std::string HideRemoteSecrets(std::string_view destination);

// Finds the secrets in `destination`, as HideRemoteSecrets does, and hides them wherever they occur
// in `message`.
std::string HideRemoteSecretsIn(std::string_view message, std::string_view destination);

// One argument of a launcher's command may set environment variables, as "--export=ALL,NCCL_AUTH=x"
// does. This hides the passwords of URLs, and everything after the name of the first variable that
// is not safe to record.
std::string HideArgumentSecrets(std::string_view word);

// Whether an environment variable affects speed or placement, and is known to hold no secret.
bool IsSafeToRecord(std::string_view variable);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_SECRETS_H_
