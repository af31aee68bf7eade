// The headers that are precompiled for every target. Source files still include what they use.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <future>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/log/absl_check.h"
#include "absl/status/status_matchers.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "gmock/gmock.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/map_field.h"
#include "google/protobuf/message.h"
#include "nlohmann/json.hpp"

namespace trainmark::precompiled {

// Never called. The templates that it uses are instantiated here, and not again in each file.
inline std::string InstantiateJson(const std::string& text) {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  object[text] = {{"parsed", nlohmann::ordered_json::parse(text)}, {"text", text}, {"real", 0.5}};
  return object.dump();
}

}  // namespace trainmark::precompiled
