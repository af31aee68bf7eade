#include "common/testing/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  trainmark::Fuzz({bytes, size});
  return 0;
}
