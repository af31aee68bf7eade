#include <string_view>

#include "common/formats/json_parser.h"
#include "common/testing/fuzzing.h"
#include "workloads/llama/weights/published_config.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const auto json = ParseJsonObject(input);
  if (!Accepted(json.status())) return;
  Accepted(llama::ParseAdapterConfig(*json).status());
  const auto model = llama::ParseModelConfig(*json);
  if (!Accepted(model.status())) return;
  llama::LlamaConfig config;
  *config.mutable_model() = *model;
  ABSL_CHECK_OK(llama::ParseModelConfig(llama::FormatModelConfig(config)).status());
}

}  // namespace trainmark
