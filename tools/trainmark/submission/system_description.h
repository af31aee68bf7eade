// Generates the system description of an MLPerf submission, systems/<name>.json.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SYSTEM_DESCRIPTION_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SYSTEM_DESCRIPTION_H_

#include <string>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

struct SystemDescription {
  Json fields;                            // MLPerf's 33 fields, all of them strings.
  std::vector<std::string> left_to_fill;  // The fields that the submitter must fill in.
  // Whether some fields describe this machine, because the run recorded too little.
  bool from_this_machine;
};

struct Submitter {
  std::string org;
  std::string system;
  std::string ruleset;
  std::string notes;  // The value of sw_notes.
};

// Describes the machines that the run used, as far as it recorded them.
SystemDescription DescribeSystem(const Run& run, const Submitter& submitter);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SYSTEM_DESCRIPTION_H_
