#ifndef TRAINMARK_COMMON_DISTRIBUTED_GATHER_JSON_H_
#define TRAINMARK_COMMON_DISTRIBUTED_GATHER_JSON_H_

#include <string>

#include "common/distributed/communicator.h"
#include "common/formats/json.h"

namespace trainmark {

// Collective. A list of every rank's `own`, in order of rank.
inline Json GatherJson(const Json& own, Communicator& communicator) {
  Json all = Json::array();
  for (const std::string& text : communicator.Gather(ToText(own))) all.push_back(Json::parse(text));
  return all;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_GATHER_JSON_H_
