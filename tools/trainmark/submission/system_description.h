#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SYSTEM_DESCRIPTION_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SYSTEM_DESCRIPTION_H_

#include <string>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

struct SystemDescription {
  Json fields;  // MLPerf's 33, all of them text.
  std::vector<std::string> left_to_fill;
  bool from_this_machine;  // In whole or in part, since the run recorded too little.
};

struct Submitter {
  std::string org;
  std::string system;
  std::string ruleset;
  std::string notes;  // On the software.
};

// Of the machines that the run had, as far as it recorded them.
SystemDescription DescribeSystem(const Run& run, const Submitter& submitter);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_SYSTEM_DESCRIPTION_H_
