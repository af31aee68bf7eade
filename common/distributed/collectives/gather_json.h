// An all-gather of JSON values.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_GATHER_JSON_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_GATHER_JSON_H_

#include <string>

#include "common/distributed/collectives/communicator.h"
#include "common/formats/json.h"

namespace trainmark {

// Collective. Returns an array of every rank's `own`, in rank order.
inline Json GatherJson(const Json& own, Communicator& communicator) {
  Json all = Json::array();
  for (const std::string& text : communicator.Gather(ToText(own))) all.push_back(Json::parse(text));
  return all;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_GATHER_JSON_H_
