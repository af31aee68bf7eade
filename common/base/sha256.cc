#include "common/base/sha256.h"

#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"

namespace trainmark {

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  ABSL_CHECK(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

Sha256& Sha256::Add(std::string_view bytes) {
  ABSL_CHECK(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  return *this;
}

std::string Sha256::Finish() {
  std::string digest(EVP_MD_CTX_get_size(context_.get()), '\0');
  auto* bytes = reinterpret_cast<unsigned char*>(digest.data());
  ABSL_CHECK(EVP_DigestFinal_ex(context_.get(), bytes, nullptr));
  return absl::BytesToHexString(digest);
}

}  // namespace trainmark
