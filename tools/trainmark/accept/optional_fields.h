// Reads the fields of a trial that measurements.json may lack: those about devices, cards, links,
// software and the burn-in.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_OPTIONAL_FIELDS_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_OPTIONAL_FIELDS_H_

#include "absl/status/status.h"
#include "common/formats/json.h"
#include "tools/trainmark/accept/measurements.h"

namespace trainmark::cli::accept {

// `trial` must have its ranks already. Throws Json::exception if a field has the wrong type.
absl::Status ParseOptionalFields(const Json& json, Trial& trial);

}  // namespace trainmark::cli::accept

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_OPTIONAL_FIELDS_H_
