// Computes the SHA-256 digest of a stream of bytes.
//
//   std::string digest = Sha256().Add(header).Add(body).Finish();

#ifndef TRAINMARK_COMMON_BASE_SHA256_H_
#define TRAINMARK_COMMON_BASE_SHA256_H_

#include <memory>
#include <string>
#include <string_view>

#include "openssl/evp.h"

namespace trainmark {

class Sha256 {
 public:
  Sha256();

  Sha256& Add(std::string_view bytes);
  // Returns 64 lower-case hexadecimal digits. Call it once.
  std::string Finish();

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_SHA256_H_
