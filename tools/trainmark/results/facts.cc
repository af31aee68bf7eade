#include "tools/trainmark/results/facts.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace trainmark::cli {

std::string ToPlainText(const Json& value) {
  return value.is_string() ? value.get<std::string>() : ToText(value);
}

std::vector<std::string> DistinctRankValues(const Run& run, const std::string& field) {
  std::vector<std::string> kinds;
  std::set<std::string> seen;
  for (const Json& rank : run.environment.value("ranks", Json::array())) {
    const std::string kind = ToPlainText(rank.value(field, Json()));
    if (seen.insert(kind).second) kinds.push_back(kind);
  }
  return kinds;
}

Json SystemFacts(const Run& run) {
  Json facts = Json::object();
  const Json& environment = run.environment;
  if (environment.contains("ranks")) {
    const std::vector<std::string> hosts = DistinctRankValues(run, "host");
    facts["ranks"] = absl::StrCat(environment["ranks"].size());
    facts["hosts"] = hosts.size() > 4
                         ? absl::StrFormat("%s and %d more", hosts[0], hosts.size() - 1)
                         : absl::StrJoin(hosts, ", ");
    for (const char* field : {"device_name", "processor", "threads", "kernel"}) {
      facts[field] = absl::StrJoin(DistinctRankValues(run, field), ", ");
    }
    facts["launcher"] = environment.value("launcher", "");
  }
  if (run.summary.contains("precision")) facts["precision"] = run.summary["precision"];
  if (run.summary.contains("fast_paths")) {
    facts["fast_paths"] =
        absl::StrJoin(run.summary["fast_paths"].get<std::vector<std::string>>(), ", ");
  }
  for (const std::string section : {"hardware", "software", "variables"}) {
    const Json values = environment.value(section, Json::object());
    for (const auto& [name, value] : values.items()) {
      // These differ from job to job.
      if (name.starts_with("SLURM_") || name.starts_with("MASTER_")) continue;
      facts[absl::StrCat(section, ".", name)] = ToPlainText(value);
    }
  }
  return facts;
}

}  // namespace trainmark::cli
