#include "common/checkpoint/backbone_weights.h"

#include <fnmatch.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/published_files.h"
#include "common/checkpoint/weights.h"
#include "common/config/text_format.h"
#include "common/formats/json.h"

namespace trainmark {
namespace {

bool IsResNetName(const std::string& name) {
  return fnmatch("layer[1-9].[0-9]*", name.c_str(), 0) == 0 || name.starts_with("conv1.") ||
         name.starts_with("bn1.") || name.starts_with("fc.");
}

absl::Status SetArchitecture(const StoredState& resnet, BackboneConfig& backbone) {
  const std::vector<int64_t> stem = resnet.ShapeOf("conv1.weight").value_or(std::vector<int64_t>());
  if (stem.size() != 4 || !resnet.contains("layer1.0.conv1.weight")) {
    return BadInput("it is not a ResNet of torchvision, timm or transformers with a plain stem");
  }
  backbone.set_width(stem[0]);
  backbone.set_stem(stem[3] == 3 ? BackboneConfig::small : BackboneConfig::large);
  backbone.set_block(resnet.contains("layer1.0.conv3.weight") ? BackboneConfig::bottleneck
                                                              : BackboneConfig::basic);
  const auto has_block = [&](int stage, int block) {
    return resnet.contains(absl::StrCat("layer", stage, ".", block, ".conv1.weight"));
  };
  backbone.clear_blocks();
  for (int stage = 1; has_block(stage, 0); ++stage) {
    int blocks = 0;
    while (has_block(stage, blocks)) ++blocks;
    backbone.add_blocks(blocks);
  }
  return absl::OkStatus();
}

// `published` has a number from 0 to 1 for each colour, or is null.
absl::Status SetPerColour(const Json& published, std::array<double, 3> values,
                          google::protobuf::RepeatedField<double>& field) {
  if (!published.is_null()) {
    if (!published.is_array() || published.size() != 3 ||
        !std::ranges::all_of(published, &Json::is_number)) {
      return BadInput("its JSON files normalise pixels by %s, which is not three numbers",
                      ToText(published));
    }
    // Rounding makes the usual values equal to those of the presets.
    for (int i = 0; i < 3; ++i) values[i] = std::round(255e4 * published[i].get<double>()) / 1e4;
  }
  field.Assign(values.begin(), values.end());
  return absl::OkStatus();
}

absl::Status SetPublishedSettings(const Path& path, BackboneOrigin& origin) {
  TM_ASSIGN_OR_RETURN(Json model, ReadJsonBesideWeights(path, "config.json"));
  TM_ASSIGN_OR_RETURN(Json input, ReadJsonBesideWeights(path, "preprocessor_config.json"));
  if (model.value("hidden_act", Json("relu")) != "relu" ||
      model["downsample_in_first_stage"] == true) {
    return BadInput(
        "its config.json sets hidden_act or downsample_in_first_stage, which are not implemented");
  }
  // Some of timm's variants, such as resnetblur50, have the tensors of a plain ResNet.
  if (const Json name = model["architecture"];
      name.is_string() && fnmatch("*resnet[0-9]*[0-9]", name.get<std::string>().c_str(), 0) != 0) {
    return BadInput("its config.json has the architecture %s, which is not a plain ResNet",
                    ToText(name));
  }
  if (model["downsample_in_bottleneck"] == true) {
    origin.mutable_model()->mutable_backbone()->set_stride(BackboneConfig::on_1x1);
  }
  Json timm = model["pretrained_cfg"].is_object() ? model["pretrained_cfg"] : Json::object();
  TM_RETURN_IF_ERROR(SetPerColour(input.value("image_mean", timm["mean"]),
                                  {123.675, 116.28, 103.53},
                                  *origin.mutable_input()->mutable_mean()));
  return SetPerColour(input.value("image_std", timm["std"]), {58.395, 57.12, 57.375},
                      *origin.mutable_input()->mutable_deviation());
}

}  // namespace

std::string TorchvisionName(std::string_view name) {
  if (absl::ConsumePrefix(&name, "classifier.1.")) return absl::StrCat("fc.", name);
  const std::vector<std::string_view> parts =
      absl::StrSplit(absl::StripPrefix(name, "resnet."), '.');
  if (parts.size() < 4) return std::string(name);
  const bool is_norm = parts[parts.size() - 2] == "normalization";
  const std::string_view kind = is_norm ? "bn" : "conv";
  if (parts[0] == "embedder") return absl::StrCat(kind, "1.", parts.back());
  // The rest are encoder.stages.<stage>.layers.<block>, and then layer.<layer> or shortcut.
  int stage = 0;
  int layer = 0;
  const auto parse = [](std::string_view text, int& number) {
    return text.size() == 1 && absl::SimpleAtoi(text, &number);
  };
  if (parts.size() < 8 || parts[1] != "stages" || !parse(parts[2], stage)) return std::string(name);
  const std::string block = absl::StrCat("layer", stage + 1, ".", parts[4], ".");
  if (parts[5] == "shortcut")
    return absl::StrCat(block, "downsample.", is_norm ? "1." : "0.", parts.back());
  return parse(parts[6], layer) ? absl::StrCat(block, kind, layer + 1, ".", parts.back())
                                : std::string(name);
}

absl::StatusOr<StoredState> OpenResNet(const Path& path, Journal& journal) {
  TM_ASSIGN_OR_RETURN(StoredState stored, OpenWeights(path, journal));
  absl::StatusOr<StoredState> resnet =
      WithModelNames(std::move(stored), TorchvisionName, IsResNetName, journal);
  TM_RETURN_IF_ERROR(At(path.string(), resnet.status()));
  return resnet;
}

absl::StatusOr<BackboneOrigin> OriginOf(const StoredState& resnet, const Path& path) {
  BackboneOrigin origin;
  if (const auto saved = resnet.texts().find(kConfigText); saved != resnet.texts().end()) {
    TM_RETURN_IF_ERROR(ParseTextProto(saved->second, path.string(), UnknownKeys::kSkip, origin));
  } else {
    TM_RETURN_IF_ERROR(At(path.string(), SetPublishedSettings(path, origin)));
  }
  TM_RETURN_IF_ERROR(
      At(path.string(), SetArchitecture(resnet, *origin.mutable_model()->mutable_backbone())));
  return origin;
}

std::vector<std::string> AssignmentsFor(const BackboneOrigin& origin) {
  const BackboneConfig& backbone = origin.model().backbone();
  const auto exactly = [](const auto& numbers) {
    return absl::StrJoin(numbers, ",",
                         [](std::string* out, double number) { *out += ToText(Json(number)); });
  };
  return {"model.backbone.block=" + BackboneConfig::Block_Name(backbone.block()),
          "model.backbone.blocks=" + absl::StrJoin(backbone.blocks(), ","),
          absl::StrCat("model.backbone.width=", backbone.width()),
          "model.backbone.stem=" + BackboneConfig::Stem_Name(backbone.stem()),
          "model.backbone.stride=" + BackboneConfig::StridePosition_Name(backbone.stride()),
          "model.backbone.padding=" + BackboneConfig::Padding_Name(backbone.padding()),
          absl::StrCat("model.backbone.norm_epsilon=", backbone.norm_epsilon()),
          "input.mean=" + exactly(origin.input().mean()),
          "input.deviation=" + exactly(origin.input().deviation())};
}

}  // namespace trainmark
