#include "workloads/maskrcnn/model/weights.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/stored_state.h"
#include "common/checkpoint/tensor_file.h"
#include "common/checkpoint/weights.h"
#include "common/config/text_format.h"
#include "common/formats/pickle.h"
#include "common/formats/pickled_array.h"

namespace trainmark::maskrcnn {
namespace {

// Converts a name such as layer1.0.bn2.weight to res2_0_branch2b_bn_s. Returns nullopt for batch
// norm statistics, which Detectron has folded into the scale and bias.
std::optional<std::string> DetectronName(const std::string& name) {
  static const std::map<std::string, std::string> stem = {{"conv1.weight", "conv1_w"},
                                                          {"bn1.weight", "res_conv1_bn_s"},
                                                          {"bn1.bias", "res_conv1_bn_b"}};
  if (!name.ends_with(".weight") && !name.ends_with(".bias")) return std::nullopt;
  if (stem.contains(name)) return stem.at(name);
  const std::vector<std::string> parts = absl::StrSplit(name, absl::MaxSplits('.', 2));
  const std::string layer = absl::StrReplaceAll(parts[2], {{"conv1.weight", "2a_w"},
                                                           {"conv2.weight", "2b_w"},
                                                           {"conv3.weight", "2c_w"},
                                                           {"downsample.0.weight", "1_w"},
                                                           {"bn1", "2a"},
                                                           {"bn2", "2b"},
                                                           {"bn3", "2c"},
                                                           {"downsample.1", "1"},
                                                           {".weight", "_bn_s"},
                                                           {".bias", "_bn_b"}});
  return absl::StrCat("res", parts[0].back() - '0' + 1, "_", parts[1], "_branch", layer);
}

absl::StatusOr<TensorFile> ReadDetectron(std::string_view bytes, const State& wanted) {
  TM_ASSIGN_OR_RETURN(const Pickle pickle, Pickle::Take(bytes));
  const auto entries_of = [](const PickleValue& dict) {
    const auto entries = dict.Entries();
    return std::map<std::string_view, const PickleValue*>(entries.begin(), entries.end());
  };
  auto blobs = entries_of(pickle.root());
  for (const char* wrapper : {"blobs", "model"}) {
    if (blobs.contains(wrapper)) blobs = entries_of(*blobs.at(wrapper));
  }
  TensorFile found;
  for (const auto& [name, entry] : wanted.tensors()) {
    const std::optional<std::string> theirs = DetectronName(name);
    if (!theirs) continue;
    if (!blobs.contains(*theirs))
      return BadInput("it is not Detectron's ResNet: it lacks %s", *theirs);
    const absl::StatusOr<FloatArray> array = ReadFloatArray(*blobs.at(*theirs));
    TM_RETURN_IF_ERROR(At(*theirs, array.status()));
    const torch::Tensor tensor = torch::tensor(array->values).view(array->shape);
    found.tensors[name] = name == "conv1.weight" && tensor.dim() == 4 ? tensor.flip(1) : tensor;
  }
  return found;
}

}  // namespace

void AddFormerNames(const ModelConfig& config, State& state) {
  const auto add = [&](const std::string& former, const std::string& name) {
    for (const char* tensor : {".weight", ".bias"}) state.AddAlias(former + tensor, name + tensor);
  };
  add("rpn.head.conv", "rpn.head.conv.0.0");
  for (int i = 0; i < config.backbone().blocks_size(); ++i) {
    for (const char* blocks : {"backbone.fpn.inner_blocks.", "backbone.fpn.layer_blocks."}) {
      add(absl::StrCat(blocks, i), absl::StrCat(blocks, i, ".0"));
    }
  }
  for (int i = 0; i < config.mask_head().layers(); ++i) {
    add(absl::StrCat("roi_heads.mask_head.mask_fcn", i + 1),
        absl::StrCat("roi_heads.mask_head.", i, ".0"));
  }
}

absl::Status LoadBackbone(const Path& path, const Backbone& backbone, Journal& journal) {
  State wanted;
  wanted.Add(backbone);
  const bool detectron = IsDetectronFile(path);
  TensorFile file;
  if (detectron) {
    TM_ASSIGN_OR_RETURN(const MappedFile pickle, MappedFile::Open(path));
    absl::StatusOr<TensorFile> blobs = ReadDetectron(pickle.contents(), wanted);
    TM_RETURN_IF_ERROR(At(path.string(), blobs.status()));
    file = *std::move(blobs);
  } else {
    TM_ASSIGN_OR_RETURN(const StoredState stored, OpenWeights(path, journal));
    file = stored.Joined();
    std::erase_if(file.tensors, [](const auto& entry) { return entry.first.starts_with("fc."); });
  }
  // Tensors that the file is allowed to lack keep their initial values.
  for (const auto& [name, entry] : wanted.tensors()) {
    if (detectron || name.ends_with(".num_batches_tracked"))
      file.tensors.emplace(name, entry.value);
  }
  StoredState stored;
  stored.Add(file);
  return At(path.string(), stored.Restore(wanted));
}

absl::Status CheckBackboneSuits(const Path& path, const MaskRcnnConfig& config) {
  const BackboneConfig& backbone = config.model().backbone();
  const auto unfit = [&](std::string_view how) {
    return BadInput("%s %s; choose a preset that suits it, or add allow.unfit_weights=true",
                    path.string(), how);
  };
  const bool divides = config.input().deviation(0) != 1;
  const bool bottleneck = backbone.block() == BackboneConfig::bottleneck;
  if (IsDetectronFile(path)) {
    if (!divides && backbone.stride() == BackboneConfig::on_1x1) return absl::OkStatus();
    return unfit("is Detectron's, and needs the strides and input of preset coco");
  }
  Journal silent(nullptr);
  TM_ASSIGN_OR_RETURN(const StoredState stored, OpenWeights(path, silent));
  const auto text = stored.texts().find("trainmark_config");
  if (text == stored.texts().end()) {
    if (divides && (!bottleneck || backbone.stride() == BackboneConfig::on_3x3))
      return absl::OkStatus();
    return unfit(
        "is taken to be torchvision's, and needs the strides and input of preset torchvision");
  }
  // The ResNet workload uses the same keys for these settings, so its configuration can be parsed
  // as a MaskRcnnConfig.
  MaskRcnnConfig theirs;
  TM_RETURN_IF_ERROR(ParseTextProto(text->second, path.string(), UnknownKeys::kSkip, theirs));
  const std::pair<const char*, bool> agreements[] = {
      {"model.backbone.stride",
       !bottleneck || theirs.model().backbone().stride() == backbone.stride()},
      {"model.backbone.padding", theirs.model().backbone().padding() == backbone.padding()},
      {"input.mean", std::ranges::equal(theirs.input().mean(), config.input().mean())},
      {"input.deviation",
       std::ranges::equal(theirs.input().deviation(), config.input().deviation())}};
  for (const auto& [key, agrees] : agreements) {
    if (!agrees) return unfit(absl::StrCat("was trained with another ", key));
  }
  return absl::OkStatus();
}

}  // namespace trainmark::maskrcnn
