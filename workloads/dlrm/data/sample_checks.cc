#include "workloads/dlrm/data/sample_checks.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/data_cache.h"
#include "common/data/overlap.h"
#include "common/logging/journal.h"
#include "common/samplers/distributed_sampler.h"
#include "workloads/dlrm/data/clicks.h"

namespace trainmark::dlrm {
namespace {

constexpr int64_t kMaxOverlapProbes = 1 << 16;

size_t HashOfSample(const Batch& batch, int64_t sample) {
  const auto row = [&](const torch::Tensor& values) {
    const size_t bytes = values.size(1) * values.element_size();
    return std::string_view(static_cast<const char*>(values.const_data_ptr()) + sample * bytes,
                            bytes);
  };
  return absl::HashOf(row(batch["dense"]), row(batch["ids"]));
}

// Calls `visit` for each batch, on several threads.
absl::Status VisitAll(const Dataset& dataset, Journal& journal,
                      absl::FunctionRef<void(const Batch&)> visit) {
  constexpr int64_t kBatch = 1 << 12;
  const int64_t round = 64 * ThreadCount() * kBatch;
  for (int64_t first = 0, reported_ms = NowMilliseconds(); first < dataset.size(); first += round) {
    std::vector<absl::Status> results(
        DivideRoundingUp(std::min(round, dataset.size() - first), kBatch));
    ParallelFor(results.size(), [&](int64_t i) {
      results[i] = CatchExceptions([&]() -> absl::Status {
        TM_ASSIGN_OR_RETURN(const Batch batch, LoadRange(dataset, first + i * kBatch, kBatch));
        visit(batch);
        return absl::OkStatus();
      });
    });
    for (const absl::Status& result : results) TM_RETURN_IF_ERROR(result);
    if (NowMilliseconds() - reported_ms < 10'000) continue;
    reported_ms = NowMilliseconds();
    journal.Say(absl::StrFormat("checking: %d of %d rows", first, dataset.size()));
  }
  return absl::OkStatus();
}

// Takes `probe_count` evenly spaced validation samples, and counts those that also occur in
// `training`.
absl::StatusOr<int64_t> CountShared(const Dataset& training, const Dataset& validation,
                                    int64_t probe_count, Journal& journal) {
  TM_RETURN_IF_ERROR(VisitAll(validation, journal, [](const Batch& /*batch*/) {}));
  BatchIds ids;
  for (int64_t i = 0; i < probe_count; ++i)
    ids.samples.push_back(i * validation.size() / probe_count);
  TM_ASSIGN_OR_RETURN(const Batch probes, validation.Load(ids));
  absl::flat_hash_map<size_t, int64_t> first_with_hash;
  for (int64_t i = 0; i < probe_count; ++i) first_with_hash.try_emplace(HashOfSample(probes, i), i);

  std::vector<std::atomic<bool>> found(probe_count);
  TM_RETURN_IF_ERROR(VisitAll(training, journal, [&](const Batch& batch) {
    for (int64_t i = 0; i < batch.size(); ++i) {
      const auto same = first_with_hash.find(HashOfSample(batch, i));
      if (same != first_with_hash.end()) found[same->second] = true;
    }
  }));
  int64_t shared = 0;
  for (int64_t i = 0; i < probe_count; ++i)
    shared += found[first_with_hash.at(HashOfSample(probes, i))];
  return shared;
}

}  // namespace

absl::Status CheckBothLabelsOccur(const Dataset& validation) {
  constexpr int64_t kBatch = 256;
  int64_t clicks = 0;
  for (int64_t first = 0; first < validation.size(); first += kBatch) {
    TM_ASSIGN_OR_RETURN(const Batch batch, LoadRange(validation, first, kBatch));
    clicks += batch["labels"].sum().item<int64_t>();
    if (clicks > 0 && clicks < first + batch.size()) return absl::OkStatus();
  }
  return BadInput("all %d rows for validation have the label %d, and AUC needs both labels",
                  validation.size(), clicks > 0);
}

absl::Status CheckAllSamples(const Dataset& training, const Dataset& validation, bool allow_overlap,
                             const DataCache& cache) {
  const int64_t probe_count = std::min(validation.size(), kMaxOverlapProbes);
  const auto survey = [&]() -> absl::StatusOr<std::string> {
    TM_ASSIGN_OR_RETURN(const int64_t shared,
                        CountShared(training, validation, probe_count, cache.journal));
    return absl::StrCat(shared);
  };
  const std::string key =
      CacheKey(absl::StrCat(training.ContentDigest(), " ", training.size(), " ",
                            validation.ContentDigest(), " ", validation.size()));
  TM_ASSIGN_OR_RETURN(const std::string shared,
                      GetOrCompute(cache, Path("criteo-surveys-v1") / key, "", survey));
  return CheckOverlap(std::stoll(shared), probe_count, "rows", allow_overlap, cache.journal);
}

}  // namespace trainmark::dlrm
