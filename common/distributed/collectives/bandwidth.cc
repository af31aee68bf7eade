#include "common/distributed/collectives/bandwidth.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "common/base/median.h"
#include "common/base/parallel.h"
#include "common/device/device.h"

namespace trainmark {
namespace {

// Runs are repeated until they have taken kEnoughSeconds together, within these bounds.
constexpr size_t kMinRuns = 3;
constexpr size_t kMaxRuns = 9;
constexpr double kEnoughSeconds = 0.25;

// A run repeats a short collective until it takes about this long. Otherwise the time that the
// ranks take to leave a barrier would count as part of it.
constexpr double kMinRunSeconds = 0.01;
constexpr double kMaxRepeats = 20;

// The test data are integers below this prime, so that their sum over 16,000 ranks is exact in
// fp32.
constexpr int kPatternPeriod = 509;

// A collective that is ready to run on known data.
struct TestCase {
  int64_t bytes;
  double bytes_sent;           // By each rank.
  std::function<void()> fill;  // Resets the tensors, so that no run can pass on earlier data.
  std::function<void()> run;
  torch::Tensor received;
  torch::Tensor expected;
};

Transfer Measure(const TestCase& test, Communicator& communicator, const TransferFault& fault) {
  const torch::Device device = test.received.device();
  Transfer transfer = {.bytes = test.bytes};
  int64_t wrong = 0;
  const auto run_once = [&](int repeats) {
    const Activity::Span span(communicator.activity(), "measuring bandwidth", Activity::kBrief);
    test.fill();
    Synchronize(device);
    communicator.Barrier();
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    for (int i = 0; i < repeats; ++i) test.run();
    Synchronize(device);
    if (fault) fault(elapsed(), test.received);
    const int64_t nanoseconds = std::llround(1e9 * elapsed() / repeats);
    if (repeats > 1) {
      // A collective that works in place has changed its input, so the check needs a fresh run.
      test.fill();
      test.run();
      if (fault) fault(0, test.received);
    }
    // On a CPU, checking would take time from a rank that is still being timed.
    communicator.Barrier();
    wrong += test.received.ne(test.expected).count_nonzero().item<int64_t>();
    const std::vector<int64_t> worst = communicator.Max({nanoseconds, wrong});
    transfer.wrong = worst[1];
    return 1e-9 * worst[0];
  };
  run_once(1);  // It opens connections and allocates buffers.
  const int repeats = std::clamp(kMinRunSeconds / run_once(1), 1.0, kMaxRepeats);
  std::vector<double> seconds;
  while (
      seconds.size() < kMinRuns ||
      (seconds.size() < kMaxRuns && std::reduce(seconds.begin(), seconds.end()) < kEnoughSeconds)) {
    seconds.push_back(run_once(repeats));
  }
  transfer.seconds = Median(std::move(seconds));
  transfer.bus_bandwidth = test.bytes_sent / transfer.seconds;
  return transfer;
}

torch::Tensor Pattern(int64_t count, torch::Device device) {
  return torch::arange(count, torch::dtype(torch::kInt).device(device))
      .remainder_(kPatternPeriod)
      .to(torch::kFloat);
}

// Each rank's data is the pattern plus a mark of that rank.
TestCase MakeTestCase(Collective collective, Communicator& all, torch::Device device,
                      int64_t bytes) {
  const int rank = all.shard().rank;
  const int ranks = all.shard().world_size;
  const int64_t part = DivideRoundingUp(bytes / sizeof(float), ranks);
  const torch::Tensor pattern = Pattern(ranks * part, device).view({ranks, part});
  const torch::Tensor marks = Pattern(ranks, device).unsqueeze(1);
  const torch::Tensor own = pattern + marks[rank];
  const torch::Tensor whole = torch::empty_like(own);
  TestCase test = {.bytes = static_cast<int64_t>(whole.nbytes()),
                   .bytes_sent = whole.nbytes() * (ranks - 1.0) / ranks,
                   .fill = [=] { whole.copy_(own); },
                   .run = {},
                   .received = whole,
                   .expected = {}};
  switch (collective) {
    case Collective::kAllReduce:
      test.bytes_sent *= 2;
      test.run = [whole, &all] { all.Sum(whole); };
      test.expected = ranks * pattern + marks.sum();
      break;
    case Collective::kAllGather:
      test.run = [whole, &all] { all.Wait(all.StartAllGather(whole.flatten())); };
      test.expected = pattern + marks;
      break;
    case Collective::kReduceScatter:
      test.received = torch::empty_like(own[0]);
      test.fill = [=, sum = test.received] {
        whole.copy_(own);
        sum.fill_(-1);
      };
      test.run = [whole, sum = test.received, &all] {
        all.Wait(all.StartReduceScatter(whole.flatten(), sum));
      };
      test.expected = ranks * pattern[rank] + marks.sum();
      break;
    case Collective::kAllToAll:
      test.fill = [=] { whole.fill_(-1); };
      test.run = [own, whole, counts = std::vector<int64_t>(ranks, part), &all] {
        all.AllToAll(own.flatten(), counts, whole.flatten(), counts);
      };
      test.expected = pattern[rank] + marks;
      break;
  }
  return test;
}

// Nothing is summed here, so the data can use all 32 bits of each element.
TestCase MakeExchange(Communicator& pair, torch::Device device, int64_t bytes) {
  constexpr int kOddFactor = 1640531527;
  const int rank = pair.shard().rank;
  const int64_t count = bytes / sizeof(int32_t);
  const torch::Tensor pattern =
      torch::arange(count, torch::dtype(torch::kInt).device(device)).mul_(kOddFactor);
  const torch::Tensor sent = pattern.bitwise_xor(-rank);
  const torch::Tensor received = torch::empty_like(sent);
  std::vector<int64_t> counts(2, count);
  counts[rank] = 0;
  return {.bytes = bytes,
          .bytes_sent = static_cast<double>(bytes),
          .fill = [=] { received.copy_(sent); },
          .run = [=, &pair] { pair.AllToAll(sent, counts, received, counts); },
          .received = received,
          .expected = pattern.bitwise_xor(rank - 1)};
}

}  // namespace

const char* CollectiveName(Collective collective) {
  constexpr std::array kNames = {"all_reduce", "all_gather", "reduce_scatter", "all_to_all"};
  return kNames[static_cast<int>(collective)];
}

std::vector<Transfer> SweepSizes(Collective collective, Communicator& communicator,
                                 torch::Device device, int64_t max_bytes) {
  std::vector<Transfer> sweep;
  for (int64_t bytes = 1024; bytes <= max_bytes; bytes *= 4) {
    if (bytes < communicator.shard().world_size * sizeof(float)) continue;
    sweep.push_back(
        Measure(MakeTestCase(collective, communicator, device, bytes), communicator, nullptr));
    if (sweep.back().seconds > 2 * kEnoughSeconds) break;
  }
  return sweep;
}

Transfer MeasureLink(Communicator& pair, torch::Device device, int64_t bytes,
                     const TransferFault& fault) {
  const Transfer small = Measure(MakeExchange(pair, device, bytes / 32), pair, fault);
  if (small.seconds > kEnoughSeconds / 4) return small;
  Transfer full = Measure(MakeExchange(pair, device, bytes), pair, fault);
  full.wrong += small.wrong;
  return full;
}

}  // namespace trainmark
