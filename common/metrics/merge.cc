#include "common/metrics/merge.h"

#include <string>

#include "common/formats/json.h"

namespace trainmark {

Meters MergeOverRanks(const Meters& own, Communicator& communicator) {
  Json packed = Json::object();
  for (const auto& [name, meter] : own) {
    const std::string bytes = meter.Serialize();
    packed[name] = Json::binary({bytes.begin(), bytes.end()});
  }
  std::string message;
  Json::to_cbor(packed, message);

  Meters merged;
  for (const std::string& received : communicator.Gather(message)) {
    const Json meters = Json::from_cbor(received);
    for (const auto& [name, value] : meters.items()) {
      const Json::binary_t& bytes = value.get_binary();
      const Meter meter = Meter::Parse(std::string(bytes.begin(), bytes.end()));
      if (const auto [first, added] = merged.emplace(name, meter); !added)
        first->second.Merge(meter);
    }
  }
  return merged;
}

}  // namespace trainmark
