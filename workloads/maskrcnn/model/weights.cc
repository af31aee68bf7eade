#include "workloads/maskrcnn/model/weights.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/backbone_weights.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/checkpoint/tensor_file.h"
#include "common/checkpoint/weights.h"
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

std::string CurrentName(std::string_view name) {
  const std::string_view layer = name.substr(0, name.rfind('.'));
  const std::string_view tensor = name.substr(layer.size());
  if (layer == "rpn.head.conv") return absl::StrCat(layer, ".0.0", tensor);
  if (layer.starts_with("backbone.fpn.") && std::ranges::count(layer, '.') == 3)
    return absl::StrCat(layer, ".0", tensor);
  std::string_view digits = layer;
  if (int number = 0; absl::ConsumePrefix(&digits, "roi_heads.mask_head.mask_fcn") &&
                      absl::SimpleAtoi(digits, &number) && number > 0) {
    return absl::StrCat("roi_heads.mask_head.", number - 1, ".0", tensor);
  }
  return std::string(name);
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
    TM_ASSIGN_OR_RETURN(const StoredState stored, OpenResNet(path, journal));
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
  TM_ASSIGN_OR_RETURN(const StoredState stored, OpenResNet(path, silent));
  TM_ASSIGN_OR_RETURN(const BackboneOrigin theirs, OriginOf(stored, path));
  if (!stored.texts().contains(kConfigText)) {
    if (divides && (!bottleneck || backbone.stride() == theirs.model().backbone().stride()))
      return absl::OkStatus();
    return unfit(
        "is taken to be torchvision's, and needs the strides and input of preset torchvision or "
        "finetune");
  }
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
