#include "workloads/dlrm/data/generated_samples.h"

#include <cmath>

namespace trainmark::dlrm {

absl::Status GeneratedSamples::Read(int64_t index, SampleOutput sample) const {
  RandomStream random(key_, 0, index);
  for (int i = 0; i < kDenseFeatures; ++i) sample.dense[i] = random.Uniform(0, 4);
  for (int table = 0; table < kTables; ++table) {
    ExpandToMultiHot(shape_, table, random.Below(shape_.tables[table].rows), sample);
  }
  const auto id_effect = [&](int table) {
    constexpr RandomKey kKey(0, "appeal");
    return RandomStream(kKey, table, sample.ids[shape_.tables[table].first_column])
        .Uniform(-1.5, 1.5);
  };
  const double logit = sample.dense[0] - 3 + id_effect(0) + id_effect(1) + id_effect(2) +
                       id_effect(3) + id_effect(4) * id_effect(5);
  *sample.label = random.Chance(1 / (1 + std::exp(-logit)));
  return absl::OkStatus();
}

}  // namespace trainmark::dlrm
