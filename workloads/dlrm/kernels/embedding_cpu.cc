#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "common/base/parallel.h"
#include "common/kernels/adagrad/rules.h"
#include "common/kernels/launch.h"
#include "workloads/dlrm/kernels/cpu_rows.h"
#include "workloads/dlrm/kernels/embedding.h"

namespace trainmark::dlrm {
namespace {

// About how many rows a task reads.
constexpr int64_t kTaskUses = 2048;

// The inner loops do not support fp16, so it is converted to fp32.
torch::Dtype CpuKernelType(torch::Dtype type) {
  return type == torch::kHalf ? torch::kFloat : type;
}

// Returns the rows of one bag within `values`, which is a contiguous [N, B, W].
cpu::SampleRows RowsOf(const torch::Tensor& values, int bag, int64_t first_sample = 0) {
  const int64_t stride = values.size(1) * values.size(2);
  const int64_t first = first_sample * stride + bag * values.size(2);
  return {static_cast<char*>(values.data_ptr()) + first * values.element_size(),
          values.scalar_type() == torch::kBFloat16, stride};
}

template <typename Function>
void ForEachUse(const Lookup& lookup, const Bag& bag, int64_t begin, int64_t end, Function take) {
  const int64_t columns = lookup.ids.size(1);
  const int32_t* ids = lookup.ids.const_data_ptr<int32_t>() + bag.first_column;
  for (auto sample = static_cast<int32_t>(begin); sample < end; ++sample) {
    for (int i = 0; i < bag.size; ++i) take(cpu::Use{bag.Find(ids[sample * columns + i]), sample});
  }
}

torch::Tensor SumOnCpu(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type) {
  struct Task {
    int bag;
    int64_t begin;
    int64_t end;
  };
  const int64_t samples = lookup.ids.size(0);
  const torch::Tensor sums =
      weight.new_empty({samples, lookup.bags.count, weight.size(1)}, CpuKernelType(type));
  std::vector<Task> tasks;
  for (int bag = 0; bag < lookup.bags.count; ++bag) {
    const int64_t step = DivideRoundingUp(kTaskUses, lookup.bags.at[bag].size);
    for (int64_t i = 0; i < samples; i += step)
      tasks.push_back({bag, i, std::min(i + step, samples)});
  }
  ParallelFor(tasks.size(), [&](int64_t i) {
    const Task& task = tasks[i];
    const Bag& bag = lookup.bags.at[task.bag];
    std::vector<int32_t> rows;
    rows.reserve((task.end - task.begin) * bag.size);
    ForEachUse(lookup, bag, task.begin, task.end, [&](cpu::Use use) { rows.push_back(use.row); });
    cpu::SumBags(weight.const_data_ptr<float>(), weight.size(1), rows, bag.size,
                 RowsOf(sums, task.bag, task.begin));
  });
  return sums.to(type);
}

// A stable radix sort. Returns whichever of the two buffers holds the result.
std::span<cpu::Use> SortByRow(const Bag& bag, std::span<cpu::Use> uses, std::span<cpu::Use> spare) {
  constexpr int kDigitBits = 11;
  for (int shift = 0; int64_t{bag.rows - 1} >> shift > 0; shift += kDigitBits) {
    std::array<int64_t, 1 << kDigitBits> places = {};
    const auto place = [&](cpu::Use use) -> int64_t& {
      return places[((use.row - bag.first_row) >> shift) % places.size()];
    };
    for (const cpu::Use use : uses) ++place(use);
    std::exclusive_scan(places.begin(), places.end(), places.begin(), int64_t{0});
    for (const cpu::Use use : uses) spare[place(use)++] = use;
    std::swap(uses, spare);
  }
  return uses;
}

// Sorts each bag's uses by row, and divides them into tasks so that no two tasks share a row.
class SortedUses {
 public:
  struct Task {
    int bag;
    std::span<const cpu::Use> uses;
  };

  explicit SortedUses(const Lookup& lookup) {
    const int64_t samples = lookup.ids.size(0);
    std::vector<std::span<cpu::Use>> sorted(lookup.bags.count);
    for (const Bag& bag : std::span(lookup.bags.at, lookup.bags.count)) {
      buffers_.push_back(lookup.ids.new_empty({2, samples * bag.size, 2}));
    }
    ParallelFor(lookup.bags.count, [&](int64_t i) {
      const Bag& bag = lookup.bags.at[i];
      auto* uses = DataAs<cpu::Use>(buffers_[i]);
      size_t count = 0;
      ForEachUse(lookup, bag, 0, samples, [&](cpu::Use use) {
        uses[count] = use;
        count += use.row >= 0;
      });
      sorted[i] = SortByRow(bag, {uses, count}, {uses + count, count});
    });
    for (int bag = 0; bag < lookup.bags.count; ++bag) {
      for (std::span<const cpu::Use> rest = sorted[bag]; !rest.empty();) {
        size_t count = std::min<size_t>(kTaskUses, rest.size());
        while (count < rest.size() && rest[count].row == rest[count - 1].row) ++count;
        tasks_.push_back({bag, rest.first(count)});
        rest = rest.subspan(count);
      }
    }
  }

  const std::vector<Task>& tasks() const { return tasks_; }

 private:
  std::vector<torch::Tensor> buffers_;
  std::vector<Task> tasks_;
};

void UpdateOnCpu(const Lookup& lookup, const torch::Tensor& gradient, const AdagradTensors& rows,
                 const AdagradStep& step) {
  if (!step.apply.item<bool>()) return;
  const cpu::AdagradRule rule = CpuRule(step);
  const torch::Tensor values = gradient.to(CpuKernelType(gradient.scalar_type()));
  const SortedUses sorted(lookup);
  ParallelFor(sorted.tasks().size(), [&](int64_t i) {
    const SortedUses::Task& task = sorted.tasks()[i];
    cpu::StepRows(rule, task.uses, RowsOf(values, task.bag), values.size(2),
                  DataAs<float>(rows.weight), DataAs<float>(rows.squares));
  });
}

torch::Tensor SquaredNormOnCpu(const Lookup& lookup, const torch::Tensor& gradient) {
  const torch::Tensor values = gradient.to(CpuKernelType(gradient.scalar_type()));
  const SortedUses sorted(lookup);
  std::vector<double> parts(sorted.tasks().size());
  ParallelFor(parts.size(), [&](int64_t i) {
    const SortedUses::Task& task = sorted.tasks()[i];
    parts[i] = cpu::SquaredNormOfRows(task.uses, RowsOf(values, task.bag), values.size(2));
  });
  return torch::scalar_tensor(std::accumulate(parts.begin(), parts.end(), 0.0)).to(torch::kFloat);
}

}  // namespace

EmbeddingKernels EmbeddingOnCpu() { return {SumOnCpu, UpdateOnCpu, SquaredNormOnCpu}; }

}  // namespace trainmark::dlrm
