// The headers that are precompiled for every target that uses LibTorch. Source files still include
// what they use.

#include <filesystem>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/generated_message_reflection.h"
#include "google/protobuf/message.h"
#include "torch/torch.h"
