#include "common/formats/tar.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

constexpr size_t kBlockBytes = 512;

std::string_view UpToNul(std::string_view field) { return field.substr(0, field.find('\0')); }

// A number is octal text or, if its first bit is set, big-endian binary.
std::optional<uint64_t> ParseNumber(std::string_view field) {
  uint64_t number = 0;
  if (field.starts_with('\x80')) {
    for (const unsigned char byte : field.substr(1)) number = number << 8 | byte;
    return number;
  }
  for (const char digit : absl::StripAsciiWhitespace(UpToNul(field))) {
    if (digit < '0' || digit > '7') return std::nullopt;
    number = number * 8 + (digit - '0');
  }
  return number;
}

// The fields of the block that precedes each entry's contents.
struct Header {
  // The checksum is the sum of the block's bytes, with spaces in place of the checksum itself.
  bool IsIntact() const {
    uint64_t sum = 0;
    for (size_t i = 0; i < kBlockBytes; ++i) {
      sum += i >= 148 && i < 156 ? ' ' : static_cast<uint8_t>(block[i]);
    }
    return ParseNumber(block.substr(148, 8)) == sum && size().has_value();
  }
  std::string name() const {
    const std::string_view folder =
        UpToNul(block.substr(257, 6)) == "ustar" ? UpToNul(block.substr(345, 155)) : "";
    return absl::StrCat(folder, "/", UpToNul(block.substr(0, 100)));
  }
  std::optional<uint64_t> size() const { return ParseNumber(block.substr(124, 12)); }
  char type() const { return block[156]; }
  std::string_view link_target() const { return UpToNul(block.substr(157, 100)); }

  std::string_view block;
};

// Values that are too long for a header. They come in entries of their own, and apply to the next
// file.
struct LongValues {
  // Reads pax's records, each of which is "<its length> <key>=<value>\n".
  absl::Status AddRecords(std::string_view records) {
    while (!records.empty()) {
      const size_t space = records.substr(0, 20).find(' ');
      size_t length = 0;
      if (space == records.npos || !absl::SimpleAtoi(records.substr(0, space), &length) ||
          length < space + 2 || length > records.size()) {
        return BadInput("it has a damaged pax header");
      }
      std::string_view record = records.substr(space + 1, length - space - 2);
      records.remove_prefix(length);
      if (absl::ConsumePrefix(&record, "path=")) {
        name = record;
      } else if (absl::ConsumePrefix(&record, "linkpath=")) {
        link_target = record;
      } else if (absl::ConsumePrefix(&record, "size=")) {
        if (!absl::SimpleAtoi(record, &size.emplace())) return BadInput("it has a damaged size");
      } else if (record.starts_with("GNU.sparse.")) {
        sparse = true;
      }
    }
    return absl::OkStatus();
  }

  std::string_view name;
  std::string_view link_target;
  std::optional<uint64_t> size;
  bool sparse = false;
};

// Drops the parts of a name that could lead out of the archive.
std::string PlainName(std::string_view name) {
  const auto is_plain = [](std::string_view part) {
    return !part.empty() && part != "." && part != "..";
  };
  return absl::StrJoin(absl::StrSplit(name, '/', is_plain), "/");
}

class TarParser {
 public:
  explicit TarParser(std::string_view archive) : size_(archive.size()), unread_(archive) {}

  absl::StatusOr<std::vector<TarMember>> Run() {
    // Blocks of zeros end an archive. More may follow them, if archives were concatenated.
    bool ended = false;
    while (unread_.size() >= kBlockBytes) {
      const Header header = {unread_.substr(0, kBlockBytes)};
      ended = header.block.find_first_not_of('\0') == std::string_view::npos;
      if (!ended && !header.IsIntact()) {
        return BadInput("it is damaged at byte %d, or is no tar archive", size_ - unread_.size());
      }
      unread_.remove_prefix(kBlockBytes);
      if (!ended) TM_RETURN_IF_ERROR(TakeEntry(header));
    }
    if (!ended) return BadInput("it is cut short");
    return std::move(members_);
  }

 private:
  absl::Status TakeEntry(const Header& header) {
    const uint64_t size = long_.size.value_or(header.size().value_or(0));
    if (size > unread_.size()) return BadInput("it is cut short");
    const std::string_view contents = unread_.substr(0, size);
    unread_.remove_prefix(
        std::min((size + kBlockBytes - 1) / kBlockBytes * kBlockBytes, unread_.size()));
    switch (header.type()) {
      case 'x':
        return long_.AddRecords(contents);
      case 'L':
        long_.name = UpToNul(contents);
        return absl::OkStatus();
      case 'K':
        long_.link_target = UpToNul(contents);
        return absl::OkStatus();
      default:
        return AddMember(header, std::exchange(long_, {}), contents);
    }
  }

  absl::Status AddMember(const Header& header, const LongValues& values,
                         std::string_view contents) {
    if (values.name.size() > kMaxTarNameBytes) {
      return BadInput("it has a name of more than %d bytes", kMaxTarNameBytes);
    }
    std::string name = PlainName(values.name.empty() ? header.name() : values.name);
    const char type = values.sparse ? 'S' : header.type();
    if (type == '2') return BadInput("%s is a symbolic link; pack it with `tar -ch`", name);
    if (type == 'S') return BadInput("%s is a sparse file; pack it without --sparse", name);
    if (type == '1') {
      const auto target = indices_.find(
          PlainName(values.link_target.empty() ? header.link_target() : values.link_target));
      if (target == indices_.end()) return BadInput("%s is a link to a file that it lacks", name);
      contents = members_[target->second].contents;
    } else if (type != '0' && type != '\0' && type != '7') {
      return absl::OkStatus();
    }
    if (name.empty()) return absl::OkStatus();
    // Unpacking would keep only the last file of each name, but a shard may use a name for several
    // samples. All are listed.
    indices_[name] = members_.size();
    members_.push_back({std::move(name), contents});
    return absl::OkStatus();
  }

  const size_t size_;
  std::string_view unread_;
  LongValues long_;
  std::vector<TarMember> members_;
  absl::flat_hash_map<std::string, size_t> indices_;
};

}  // namespace

absl::StatusOr<std::vector<TarMember>> ParseTar(std::string_view archive) {
  return TarParser(archive).Run();
}

}  // namespace trainmark
