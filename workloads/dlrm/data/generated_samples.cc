#include "workloads/dlrm/data/generated_samples.h"

#include <cmath>

namespace trainmark::dlrm {

absl::Status GeneratedSamples::Read(int64_t index, Sample sample) const {
  RandomStream random(key_, 0, index);
  for (int i = 0; i < kCounts; ++i) sample.dense[i] = random.Uniform(0, 4);
  for (int table = 0; table < kTables; ++table) {
    Expand(shape_, table, random.Below(shape_.tables[table].rows), sample);
  }
  const auto appeal = [&](int table) {
    constexpr RandomKey kKey(0, "appeal");
    return RandomStream(kKey, table, sample.ids[shape_.tables[table].first_column])
        .Uniform(-1.5, 1.5);
  };
  const double logit =
      sample.dense[0] - 3 + appeal(0) + appeal(1) + appeal(2) + appeal(3) + appeal(4) * appeal(5);
  *sample.label = random.Chance(1 / (1 + std::exp(-logit)));
  return absl::OkStatus();
}

}  // namespace trainmark::dlrm
