// Converts a Hardware to the JSON object that environment.json stores.

#ifndef TRAINMARK_COMMON_FORMATS_HARDWARE_JSON_H_
#define TRAINMARK_COMMON_FORMATS_HARDWARE_JSON_H_

#include "common/base/hardware.h"
#include "common/formats/json.h"

namespace trainmark {

inline Json ToJson(const Hardware& hardware) {
  return {{"sockets", hardware.sockets},           {"cores", hardware.cores},
          {"threads", hardware.threads},           {"caches", hardware.caches},
          {"memory_bytes", hardware.memory_bytes}, {"operating_system", hardware.operating_system}};
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_HARDWARE_JSON_H_
