#include "tools/trainmark/submission/system_description.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/hardware.h"
#include "common/base/machine.h"
#include "common/formats/hardware_json.h"
#include "tools/trainmark/doctor/driver.h"
#include "tools/trainmark/results/facts.h"

namespace trainmark::cli {
namespace {

std::string Gibibytes(double bytes) { return absl::StrFormat("%.0f GiB", bytes / (1 << 30)); }

// From ruleset 4.0.0 on, the system description spells the status differently from the log's
// submission_status.
std::string Availability(const std::string& logged, const std::string& ruleset) {
  static const std::map<std::string, std::string> words = {
      {"onprem", "Available on-premise"},
      {"cloud", "Available cloud"},
      {"preview", "Preview"},
      {"research", "Research, Development, or Internal (RDI)"}};
  return ruleset >= "4" && words.contains(logged) ? words.at(logged) : logged;
}

struct Accelerators {
  size_t per_node = 0;
  std::string name;
  std::string memory = {};
};

Accelerators AcceleratorsOf(const Run& run, size_t nodes) {
  const bool recorded = run.environment.contains("ranks");
  if (recorded && DistinctRankValues(run, "device") == std::vector<std::string>{"cpu"}) return {};
  const std::vector<Gpu> here = QueryDriver().gpus;
  if (!recorded && here.empty()) return {};
  Accelerators found = {
      recorded ? run.environment["ranks"].size() / nodes : here.size(),
      recorded ? absl::StrJoin(DistinctRankValues(run, "device_name"), ", ") : here[0].name};
  if (!here.empty() && here[0].name == found.name) found.memory = Gibibytes(here[0].memory_bytes);
  return found;
}

// Names the code that made the run, which need not be the code that packages it.
std::string FrameworkOf(const Run& run) {
  const Json software = run.environment.value("software", Json::object());
  std::string framework = "Trainmark";
  if (software.contains("trainmark")) framework += " " + ToPlainText(software["trainmark"]);
  if (software.contains("libtorch"))
    framework += " on LibTorch " + ToPlainText(software["libtorch"]);
  return framework;
}

std::string SoftwareOf(const Run& run) {
  std::vector<std::string> parts;
  const Json software = run.environment.value("software", Json::object());
  for (const auto& [name, version] : software.items()) {
    const std::string text = ToPlainText(version);
    if (name != "libtorch" && name != "trainmark")
      parts.push_back(absl::StrCat(name, " ", text.substr(0, text.find(" ("))));
  }
  for (const std::string& kernel : DistinctRankValues(run, "kernel")) parts.push_back(kernel);
  return absl::StrJoin(parts, ", ");
}

}  // namespace

SystemDescription DescribeSystem(const Run& run, const Submitter& submitter) {
  const bool recorded = run.environment.contains("hardware");
  const Json host = recorded ? run.environment["hardware"] : ToJson(DetectHardware());
  const int sockets = std::max(host.value("sockets", 1), 1);
  const size_t nodes = std::max<size_t>(DistinctRankValues(run, "host").size(), 1);
  const std::vector<std::string> processors = DistinctRankValues(run, "processor");
  const Accelerators gpus = AcceleratorsOf(run, nodes);
  const std::string not_applicable = gpus.per_node == 0 ? "N/A" : "";

  SystemDescription description = {
      .fields = {{"submitter", submitter.org},
                 {"division", run.log.Text("submission_division")},
                 {"status", Availability(run.log.Text("submission_status"), submitter.ruleset)},
                 {"system_name", submitter.system},
                 {"number_of_nodes", absl::StrCat(nodes)},
                 {"host_processors_per_node", absl::StrCat(sockets)},
                 {"host_processor_model_name",
                  processors.empty() ? ProcessorName() : absl::StrJoin(processors, ", ")},
                 {"host_processor_core_count", absl::StrCat(host.value("cores", 0) / sockets)},
                 {"host_processor_vcpu_count", absl::StrCat(host.value("threads", 0) / sockets)},
                 {"host_processor_frequency", ""},
                 {"host_processor_caches", host.value("caches", "")},
                 {"host_processor_interconnect", sockets == 1 ? "N/A" : ""},
                 {"host_memory_capacity", Gibibytes(host.value("memory_bytes", 0.0))},
                 {"host_storage_type", ""},
                 {"host_storage_capacity", ""},
                 {"host_networking", ""},
                 {"host_networking_topology", ""},
                 {"host_memory_configuration", ""},
                 {"accelerators_per_node", absl::StrCat(gpus.per_node)},
                 {"accelerator_model_name", not_applicable + gpus.name},
                 {"accelerator_host_interconnect", not_applicable},
                 {"accelerator_frequency", not_applicable},
                 {"accelerator_on-chip_memories", not_applicable},
                 {"accelerator_memory_configuration", not_applicable},
                 {"accelerator_memory_capacity", not_applicable + gpus.memory},
                 {"accelerator_interconnect", not_applicable},
                 {"accelerator_interconnect_topology", not_applicable},
                 {"cooling", ""},
                 {"hw_notes", ""},
                 {"framework", FrameworkOf(run)},
                 {"other_software_stack", SoftwareOf(run)},
                 {"operating_system", host.value("operating_system", "")},
                 {"sw_notes", submitter.notes}},
      .from_this_machine = !recorded};
  for (const auto& [name, value] : description.fields.items()) {
    if (ToPlainText(value).empty() && !name.ends_with("_notes"))
      description.left_to_fill.push_back(name);
  }
  return description;
}

}  // namespace trainmark::cli
