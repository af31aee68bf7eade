#include "workloads/llama/weights/export.h"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/tensor_file.h"
#include "common/checkpoint/weights.h"
#include "common/formats/json_parser.h"
#include "common/formats/safetensors.h"
#include "workloads/llama/data/text/codec.h"
#include "workloads/llama/model/decoder.h"
#include "workloads/llama/model/layers.h"
#include "workloads/llama/weights/adapt.h"
#include "workloads/llama/weights/base.h"
#include "workloads/llama/weights/published_config.h"

namespace trainmark::llama {
namespace {

// The small files of a folder, with their contents.
using Companions = std::map<std::string, std::string>;

struct Factors {
  torch::Tensor down;  // LoRA's A.
  torch::Tensor up;    // LoRA's B.
};

// By the path of a layer in transformers.
using Adapters = std::map<std::string, Factors>;

// Opens weights, and checks that they have the names and shapes that `add` gives a model.
absl::StatusOr<StoredState> OpenChecked(const Path& path, const LlamaConfig& config,
                                        void (Decoder::*add)(State&) const, Journal& journal) {
  TM_ASSIGN_OR_RETURN(StoredState stored, OpenWeights(path, journal));
  stored.Rename(RulesForAdapters().rename);
  AdjustPublishedTensors(config.model(), stored);
  State shapes;
  (Decoder(config, torch::kMeta).*add)(shapes);
  TM_RETURN_IF_ERROR(At(path.string(), stored.CheckFits(shapes)));
  return stored;
}

// The adapter of a joined layer gives each part its A, and the part's rows of B.
absl::StatusOr<Adapters> ReadAdapters(const Path& path, const LlamaConfig& config,
                                      Journal& journal) {
  TM_ASSIGN_OR_RETURN(const StoredState stored,
                      OpenChecked(path, config, &Decoder::AddAdapters, journal));
  Adapters adapters;
  for (int block = 0; block < config.model().depth(); ++block) {
    for (const Layer& layer : LayersOfBlock(Shape(config.model()))) {
      for (const LayerPart& adapted : layer.AdaptedParts(config.lora())) {
        const std::string stem = BlockPrefix(block) + adapted.path;
        const Factors whole = {stored.ReadAsFloat(stem + ".lora_A.weight"),
                               stored.ReadAsFloat(stem + ".lora_B.weight")};
        for (const LayerPart& part :
             adapted.path == layer.path ? layer.parts : std::vector{adapted}) {
          adapters[BlockPrefix(block) + part.path] = {
              whole.down,
              whole.up.narrow(0, part.first_output - adapted.first_output, part.outputs)};
        }
      }
    }
  }
  return adapters;
}

absl::Status WriteAdapters(const Adapters& adapters, const LoraConfig& lora, const Path& file) {
  TensorFile contents = {.texts = {{"format", "pt"}, {kBaseDigestText, lora.base_sha256()}}};
  for (const auto& [path, factors] : adapters) {
    contents.tensors[absl::StrCat(kPeftPrefix, path, ".lora_A.weight")] = factors.down;
    contents.tensors[absl::StrCat(kPeftPrefix, path, ".lora_B.weight")] = factors.up;
  }
  return WriteTensorFile(contents, file);
}

absl::Status WriteModel(const StoredState& model, const Adapters& adapters, const LoraConfig& lora,
                        const Path& file) {
  // A merged model is not what its base's embedded configuration describes.
  Safetensors header = {.metadata = adapters.empty() ? model.texts() : Companions()};
  header.metadata["format"] = "pt";
  for (const std::string& name : model.Names())
    header.tensors[name] = {TypeName(torch::kFloat), *model.ShapeOf(name)};
  return WriteSafetensors(header, file, [&](const std::string& name, File& output) {
    const torch::Tensor weight = model.ReadAsFloat(name);
    if (const auto found = adapters.find(name.substr(0, name.rfind('.')));
        found != adapters.end()) {
      weight.addmm_(found->second.up, found->second.down, /*beta=*/1, lora.alpha() / lora.rank());
    }
    return output.Append(ToRaw(weight).bytes);
  });
}

absl::Status SetField(const char* field, const Json& value, std::string& text) {
  TM_ASSIGN_OR_RETURN(const std::string plain, DecodeText(text, "a file of the tokenizer"));
  TM_ASSIGN_OR_RETURN(Json object, ParseJsonObject(plain));
  object[field] = value;
  text = ToText(object, 2) + "\n";
  return absl::OkStatus();
}

// Returns the files that transformers needs for the tokenizer, and sets the special tokens of
// `model`.
absl::StatusOr<Companions> CompanionsOfTokenizer(const InputConfig& input, Json& model,
                                                 Journal& journal) {
  // Without these, transformers would take the tokens 1 and 2.
  model["bos_token_id"] = model["eos_token_id"] = nullptr;
  TM_ASSIGN_OR_RETURN(Companions files, TokenizerFiles(input));
  if (files.empty())
    journal.Say("note: the folder gets no tokenizer; to include one, add input.tokenizer=PATH");
  if (const auto original = files.extract("config.json")) {
    const Json fields = ParseJsonObject(original.mapped()).value_or(Json::object());
    for (const char* key : {"bos_token_id", "eos_token_id"}) model[key] = fields.value(key, Json());
  }
  // A kind of tokenizer that we do not read is passed on all the same.
  const absl::StatusOr<Codec> codec = Codec::Open(input);
  if (!codec.ok()) return files;
  // Generation must stop at the token that training put after each text.
  const Json stops = std::set(codec->stops.begin(), codec->stops.end());
  model["eos_token_id"] = stops.size() == 1 ? stops[0] : stops;
  if (files.contains("generation_config.json")) {
    TM_RETURN_IF_ERROR(
        SetField("eos_token_id", model["eos_token_id"], files["generation_config.json"]));
  }
  files.try_emplace("tokenizer_config.json", R"({"tokenizer_class": "PreTrainedTokenizerFast"})");
  for (const char* name : {"tokenizer_config.json", "special_tokens_map.json"}) {
    if (files.contains(name))
      TM_RETURN_IF_ERROR(
          SetField("eos_token", codec->tokenizer.Decode({&codec->end, 1}), files[name]));
  }
  return files;
}

// Writes `file` and its companions, unless any of them exists.
absl::Status WriteFolder(const Path& file, const Companions& companions,
                         absl::FunctionRef<absl::Status()> write_file, Journal& journal) {
  const Path folder = file.parent_path();
  std::vector<Path> wanted = {file};
  for (const auto& [name, contents] : companions) wanted.push_back(folder / name);
  // transformers would load an adapter in place of a model that lies beside it.
  if (!companions.empty())
    wanted.insert(wanted.end(), {folder / "config.json", folder / "adapter_config.json"});
  for (const Path& path : wanted) {
    if (Exists(path)) return BadInput("%s exists; choose another --out", path.string());
  }
  TM_RETURN_IF_ERROR(CreateFolder(folder));
  TM_RETURN_IF_ERROR(write_file());
  std::string names = file.string();
  for (const auto& [name, contents] : companions) {
    TM_RETURN_IF_ERROR(WriteFileAtomically(folder / name, contents));
    absl::StrAppend(&names, ", ", name);
  }
  journal.Say("wrote " + names);
  return absl::OkStatus();
}

absl::Status Export(const Config& whole, const Flags& flags, Journal& journal) {
  const auto config = whole.Get<LlamaConfig>();
  const LoraConfig& lora = config.lora();
  const Path weights = flags.PathOf("weights");
  const Path out = flags.Has("out") ? flags.PathOf("out") : std::filesystem::current_path();

  if (lora.rank() == 0 && flags.Has("merged"))
    return BadInput("--merged: %s is not an adapter", weights.string());
  if (lora.rank() > 0 && lora.base().empty())
    return BadInput("%s adapts a random model, which was not saved", weights.string());
  const bool is_one_file = out.extension() == ".safetensors";
  TM_ASSIGN_OR_RETURN(const Adapters adapters,
                      lora.rank() > 0 ? ReadAdapters(weights, config, journal) : Adapters());
  Json model_config = FormatModelConfig(config);
  TM_ASSIGN_OR_RETURN(
      Companions companions,
      is_one_file ? Companions() : CompanionsOfTokenizer(config.input(), model_config, journal));
  if (lora.rank() > 0 && !flags.Has("merged")) {
    if (is_one_file)
      return BadInput("--out=%s: an adapter is several files, so name a folder", out.string());
    if (!Exists(Path(lora.base()) / "config.json")) {
      journal.Say("note: PEFT needs the base as a folder too; make one with export --weights=" +
                  lora.base());
    }
    const Path file = out / "adapter_model.safetensors";
    companions["adapter_config.json"] = ToText(FormatAdapterConfig(config), 2) + "\n";
    return WriteFolder(
        file, companions, [&] { return WriteAdapters(adapters, lora, file); }, journal);
  }
  if (lora.rank() > 0) TM_RETURN_IF_ERROR(CheckBase(lora, {/*root=*/Path(), journal}));
  TM_ASSIGN_OR_RETURN(const StoredState model,
                      OpenChecked(lora.rank() > 0 ? WeightsOfBase(lora.base()) : weights, config,
                                  &Decoder::AddWeights, journal));
  if (!is_one_file) companions["config.json"] = ToText(model_config, 2) + "\n";
  const Path file = is_one_file ? out : out / "model.safetensors";
  return WriteFolder(
      file, companions, [&] { return WriteModel(model, adapters, lora, file); }, journal);
}

}  // namespace

ExtraCommand ExportCommand() {
  return {.name = "export",
          .help = "write --weights as a folder that transformers or PEFT loads",
          .flags = {{"preset"},
                    {"out"},
                    {"weights"},
                    {"merged", "", "add an adapter to its base, and write the whole model"}},
          .required = "weights",
          .run = Export,
          .example = "--weights=runs/lora --merged --out=merged"};
}

}  // namespace trainmark::llama
