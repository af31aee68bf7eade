#include "workloads/maskrcnn/data/coco/mask.h"

#include <algorithm>
#include <utility>

#include "common/base/status.h"

namespace trainmark::coco {
namespace {

// In COCO's compressed text, each run length is a signed number in five-bit digits, least
// significant first. From the fourth run on, the number is the difference from the length two runs
// earlier.
constexpr char kZero = '0';
constexpr int kDigitBits = 5;
constexpr int kDigitMask = (1 << kDigitBits) - 1;
constexpr int kSignBit = 1 << (kDigitBits - 1);
constexpr int kContinuationBit = 1 << kDigitBits;
constexpr size_t kPlainRuns = 3;

}  // namespace

Mask::Mask(int height, int width, std::vector<uint32_t> flips)
    : height_(height), width_(width), flips_(std::move(flips)) {
  if (flips_.size() % 2 != 0) flips_.push_back(height * width);
  if (!std::ranges::is_sorted(flips_)) std::ranges::sort(flips_);
  size_t kept = 0;
  for (const uint32_t flip : flips_) {
    if (kept > 0 && flips_[kept - 1] == flip) {
      --kept;
    } else {
      flips_[kept++] = flip;
    }
  }
  flips_.resize(kept);
}

absl::StatusOr<Mask> Mask::FromRuns(int height, int width, const std::vector<int64_t>& runs) {
  const int64_t size = int64_t{height} * width;
  std::vector<uint32_t> flips;
  flips.reserve(runs.size() + 1);
  int64_t end = 0;
  for (const int64_t run : runs) {
    if (run < 0 || run > size - end) {
      return BadInput("a run of %d does not fit in %dx%d pixels", run, width, height);
    }
    flips.push_back(end += run);
  }
  if (end < size) return BadInput("the runs cover %d of %dx%d pixels", end, width, height);
  return Mask(height, width, std::move(flips));
}

absl::StatusOr<Mask> Mask::FromText(int height, int width, std::string_view text) {
  constexpr int kMaxRunBits = 7 * kDigitBits;
  std::vector<int64_t> runs;
  runs.reserve(text.size());
  int64_t run = 0;
  int shift = 0;
  for (const char letter : text) {
    const int code = letter - kZero;
    if (code < 0 || code >= 2 * kContinuationBit || shift == kMaxRunBits) {
      return BadInput("the text is not COCO's compressed run lengths");
    }
    run |= int64_t{code & kDigitMask} << shift;
    shift += kDigitBits;
    if ((code & kContinuationBit) != 0) continue;
    if ((code & kSignBit) != 0) run -= int64_t{1} << shift;
    if (runs.size() >= kPlainRuns) run += runs[runs.size() - 2];
    runs.push_back(std::exchange(run, 0));
    shift = 0;
    if (!std::in_range<uint32_t>(runs.back())) break;
  }
  return FromRuns(height, width, runs);
}

std::string Mask::ToText() const {
  std::vector<int64_t> runs;
  runs.reserve(flips_.size() + 1);
  int64_t end = 0;
  for (const uint32_t flip : flips_) runs.push_back(flip - std::exchange(end, flip));
  if (const int64_t rest = int64_t{height_} * width_ - end; rest > 0) runs.push_back(rest);

  std::string text;
  for (size_t i = 0; i < runs.size(); ++i) {
    int64_t rest = runs[i] - (i >= kPlainRuns ? runs[i - 2] : 0);
    for (bool more = true; more;) {
      const int digit = rest & kDigitMask;
      rest >>= kDigitBits;
      more = rest != ((digit & kSignBit) != 0 ? -1 : 0);
      text += static_cast<char>(kZero + digit + (more ? kContinuationBit : 0));
    }
  }
  return text;
}

int64_t Mask::Area() const {
  int64_t area = 0;
  for (size_t i = 0; i < flips_.size(); i += 2) area += flips_[i + 1] - flips_[i];
  return area;
}

Box Mask::Bounds() const {
  if (flips_.empty()) return {};
  int first_row = height_;
  int end_row = 0;
  ForEachColumnRun([&](int /*column*/, int top, int bottom) {
    first_row = std::min(first_row, top);
    end_row = std::max(end_row, bottom);
  });
  const int left = flips_.front() / height_;
  const int right = (flips_.back() - 1) / height_ + 1;
  return {1.0 * left, 1.0 * first_row, 1.0 * (right - left), 1.0 * (end_row - first_row)};
}

int64_t Mask::IntersectionArea(const Mask& other) const {
  const std::vector<uint32_t>& theirs = other.flips_;
  int64_t area = 0;
  for (size_t i = 0, j = 0; i < flips_.size() && j < theirs.size();) {
    const int64_t end = std::min(flips_[i + 1], theirs[j + 1]);
    area += std::max<int64_t>(end - std::max(flips_[i], theirs[j]), 0);
    (std::cmp_equal(flips_[i + 1], end) ? i : j) += 2;
  }
  return area;
}

Mask Mask::Union(const Mask& other) const {
  const std::vector<uint32_t>& theirs = other.flips_;
  std::vector<uint32_t> flips;
  for (size_t i = 0, j = 0; i < flips_.size() || j < theirs.size();) {
    const bool ours = j == theirs.size() || (i < flips_.size() && flips_[i] < theirs[j]);
    const uint32_t* run = ours ? &flips_[i] : &theirs[j];
    (ours ? i : j) += 2;
    if (!flips.empty() && run[0] <= flips.back()) {
      flips.back() = std::max(flips.back(), run[1]);
    } else {
      flips.insert(flips.end(), run, run + 2);
    }
  }
  return {height_, width_, std::move(flips)};
}

void Mask::ForEachColumnRun(absl::FunctionRef<void(int, int, int)> visit) const {
  for (size_t i = 0; i < flips_.size(); i += 2) {
    const int end = flips_[i + 1];
    for (int begin = flips_[i], column = begin / height_; begin < end; ++column) {
      visit(column, begin - column * height_, std::min(end - column * height_, height_));
      begin = (column + 1) * height_;
    }
  }
}

}  // namespace trainmark::coco
