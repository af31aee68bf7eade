// `trainmark doctor`, which says what is wrong with a machine.

#ifndef TRAINMARK_TOOLS_TRAINMARK_DOCTOR_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_DOCTOR_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand DoctorCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_DOCTOR_COMMAND_H_
