#include <iostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/exit_code.h"
#include "common/config/keys.h"
#include "common/formats/workload_description.h"
#include "common/logging/journal.h"
#include "common/train/commands/commands.h"
#include "common/train/commands/table.h"
#include "common/train/definition.h"
#include "common/train/run/presets.h"
#include "common/train/run/run.pb.h"
#include "google/protobuf/descriptor.pb.h"

namespace trainmark {

namespace {

std::string DefaultOf(const google::protobuf::FieldDescriptor& field) {
  google::protobuf::FieldDescriptorProto declaration;
  field.CopyTo(&declaration);
  return declaration.default_value();
}

void DescribeKeys(const google::protobuf::Descriptor& config, bool are_shared,
                  std::vector<KeyDescription>& descriptions) {
  for (const auto& [name, field] : ListKeys(config)) {
    const Key& annotation = field->options().GetExtension(key);
    KeyDescription& description = descriptions.emplace_back(
        KeyDescription{name, are_shared, std::string(field->type_name()), field->is_repeated(),
                       DefaultOf(*field), std::string(annotation.doc())});
    if (annotation.has_at_least()) description.bounds["at_least"] = annotation.at_least();
    if (annotation.has_at_most()) description.bounds["at_most"] = annotation.at_most();
    const google::protobuf::EnumDescriptor* choices = field->enum_type();
    for (int i = 0; choices != nullptr && i < choices->value_count(); ++i)
      description.choices.emplace_back(choices->value(i)->name());
  }
}

}  // namespace

absl::StatusOr<ExitCode> DescribeCommand(const Request& request, Journal& /*journal*/) {
  const WorkloadDefinition& workload = request.definition;
  WorkloadDescription description = {.name = workload.name,
                                     .presets = PresetNames(workload),
                                     .metrics = workload.metrics,
                                     .benchmarks = workload.mlperf.benchmarks,
                                     .acceptance = workload.measurement.acceptance};
  const CommandSpec train = CommandsOf(workload).front();
  for (const Flag& flag : FlagsOf(workload)) {
    if (train.Takes(flag.name)) description.train_flags.emplace(flag.name, flag.takes);
  }
  DescribeKeys(*RunConfig::descriptor(), /*are_shared=*/true, description.keys);
  DescribeKeys(*workload.config, /*are_shared=*/false, description.keys);
  std::cout << description.ToJsonText();
  return ExitCode::kDone;
}

}  // namespace trainmark
