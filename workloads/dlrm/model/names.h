// The names that the MLPerf references give the weights: those of dlrm_s_pytorch.py for the dot
// interaction, and those of torchrec's DLRM_DCN for the cross network.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_NAMES_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_NAMES_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "workloads/dlrm/config.pb.h"

namespace trainmark::dlrm {

class WeightNames {
 public:
  explicit WeightNames(const ModelConfig& config)
      : dot_(config.interaction() == ModelConfig::dot), hidden_(config.top_widths_size()) {}

  std::string Table(int table) const {
    return absl::StrCat(
        dot_ ? "emb_l." : "sparse_arch.embedding_bag_collection.embedding_bags.t_cat_", table,
        ".weight");
  }

  // Bottom and Top return a prefix, to which the caller appends ".weight" or ".bias".
  std::string Bottom(int layer) const {
    return dot_ ? absl::StrCat("bot_l.", 2 * layer)
                : absl::StrCat("dense_arch.model._mlp.", layer, "._linear");
  }
  std::string Top(int layer) const {
    if (dot_) return absl::StrCat("top_l.", 2 * layer);
    return layer < hidden_ ? absl::StrCat("over_arch.model.0._mlp.", layer, "._linear")
                           : "over_arch.model.1";
  }

  // `part` is "V_kernels", "W_kernels" or "bias".
  static std::string Cross(const char* part, int layer) {
    return absl::StrCat("inter_arch.crossnet.", part, ".", layer);
  }

 private:
  bool dot_;
  int hidden_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_NAMES_H_
