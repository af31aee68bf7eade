#include "workloads/llama/data/token_index.h"

#include <bit>
#include <cstring>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::llama {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic("MMIDIDX\0\0", 9);
constexpr size_t kHeaderBytes = 34;

// Nothing in the file is aligned.
template <typename T>
T ValueAt(const char* array, int64_t index = 0) {
  T value;
  std::memcpy(&value, array + index * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
void Decode(const char* bytes, std::span<int64_t> tokens) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): the 8-bit types are numbers here.
  for (size_t i = 0; i < tokens.size(); ++i) tokens[i] = ValueAt<T>(bytes, i);
}

// The last table groups sequences into documents. It is not used, but damage to it is a warning
// about the rest.
absl::Status CheckGroups(const char* table, int64_t entries, int64_t sequences) {
  for (int64_t i = 0, last = 0; i < entries; ++i) {
    const auto first = ValueAt<int64_t>(table, i);
    if (first < last || first > sequences) {
      return BadInput("it is damaged: entry %d of its last table is %d, after %d and of at most %d",
                      i, first, last, sequences);
    }
    last = first;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TokenIndex::SetType(int code) {
  const auto use = [&]<typename T>(T /*example*/) {
    token_bytes_ = sizeof(T);
    decode_ = Decode<T>;
    return absl::OkStatus();
  };
  switch (code) {
    case 1:
      return use(uint8_t{});
    case 2:
      return use(int8_t{});
    case 3:
      return use(int16_t{});
    case 4:
      return use(int32_t{});
    case 5:
      return use(int64_t{});
    case 8:
      return use(uint16_t{});
    default:
      return BadInput("its type code is %d, which is not that of an integer token", code);
  }
}

absl::StatusOr<TokenIndex> TokenIndex::Parse(std::string_view contents, int64_t bin_bytes) {
  if (contents.starts_with("TNTIDX")) {
    return BadInput("it has Megatron's old lazy format; tokenise again with --dataset-impl=mmap");
  }
  if (!contents.starts_with(kMagic)) {
    return BadInput("it is not a Megatron index, which starts with MMIDIDX");
  }
  if (contents.size() < kHeaderBytes) return BadInput("it is cut off within its header");
  if (const auto version = ValueAt<uint64_t>(contents.data() + 9); version != 1) {
    return BadInput("it has version %d of Megatron's format, and only 1 is known", version);
  }
  TokenIndex index;
  TM_RETURN_IF_ERROR(index.SetType(ValueAt<uint8_t>(contents.data() + 17)));
  const auto sequences = ValueAt<uint64_t>(contents.data() + 18);
  const auto groups = ValueAt<uint64_t>(contents.data() + 26);
  const uint64_t size = kHeaderBytes + 12 * sequences + 8 * groups;
  const bool is_plausible = sequences <= contents.size() && groups <= contents.size();
  if (is_plausible && sequences > 0 && contents.size() == size + sequences) {
    return BadInput("it is the index of multimodal data, and only text is supported");
  }
  if (!is_plausible || contents.size() != size) {
    return BadInput(
        "it is damaged or cut off: its %d bytes do not fit the %d documents that it counts",
        contents.size(), sequences);
  }
  index.documents_ = sequences;
  const char* lengths = contents.data() + kHeaderBytes;
  index.offsets_ = lengths + 4 * sequences;
  for (int64_t i = 0; i < index.documents_; ++i) {
    const auto length = ValueAt<int32_t>(lengths, i);
    const auto offset = ValueAt<int64_t>(index.offsets_, i);
    const int64_t expected = index.tokens_ * index.token_bytes_;
    if (length < 0) return BadInput("it is damaged: document %d has %d tokens", i, length);
    if (offset != expected) {
      return BadInput("it is damaged: document %d starts at byte %d, and those before it end at %d",
                      i, offset, expected);
    }
    index.tokens_ += length;
  }
  TM_RETURN_IF_ERROR(CheckGroups(index.offsets_ + 8 * sequences, groups, sequences));
  if (index.tokens_ * index.token_bytes_ != bin_bytes) {
    return BadInput(
        "it lists %d bytes of tokens, and the .bin file has %d; one of the two is damaged, or they "
        "are not a pair",
        index.tokens_ * index.token_bytes_, bin_bytes);
  }
  return index;
}

int64_t TokenIndex::StartOf(int64_t document) const {
  return document == documents_ ? tokens_ : ValueAt<int64_t>(offsets_, document) / token_bytes_;
}

}  // namespace trainmark::llama
