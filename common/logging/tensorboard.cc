#include "common/logging/tensorboard.h"

#include <bit>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/machine.h"
#include "common/logging/tensorboard.pb.h"

namespace trainmark {
namespace {

template <typename Number>
std::string LittleEndian(Number number) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string WithChecksum(std::string_view bytes) {
  const auto crc = static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
  return absl::StrCat(bytes, LittleEndian<uint32_t>(std::rotr(crc, 15) + 0xa282ead8));
}

// Serializes `event` with TFRecord's framing.
std::string Record(TensorBoardTime time, BoardEvent event) {
  event.set_seconds_since_1970(time.now_ms / 1000.0);
  event.set_step(time.step);
  const std::string bytes = event.SerializeAsString();
  return WithChecksum(LittleEndian<uint64_t>(bytes.size())) + WithChecksum(bytes);
}

}  // namespace

std::string TensorBoardFileName(int64_t now_ms) {
  return absl::StrFormat("events.out.tfevents.%d.%03d.%s", now_ms / 1000, now_ms % 1000,
                         HostName());
}

std::string FormatTensorBoardStart(TensorBoardTime time) {
  BoardEvent version;
  version.set_file_version("brain.Event:2");
  BoardEvent start;
  start.mutable_session()->set_status(1);
  return Record(time, version) + Record(time, start);
}

std::string FormatTensorBoardScalars(TensorBoardTime time, std::string_view section,
                                     const Metrics& scalars) {
  BoardEvent event;
  for (const auto& [name, scalar] : scalars) {
    BoardEvent::Value& value = *event.mutable_summary()->add_values();
    value.set_tag(absl::StrCat(section, "/", name));
    value.set_scalar(scalar);
  }
  return Record(time, event);
}

std::string FormatTensorBoardImage(TensorBoardTime time, std::string_view tag, int width,
                                   int height, std::string_view png) {
  BoardEvent event;
  BoardEvent::Value& value = *event.mutable_summary()->add_values();
  value.set_tag(tag);
  BoardEvent::Picture& picture = *value.mutable_picture();
  picture.set_width(width);
  picture.set_height(height);
  picture.set_channels(3);
  picture.set_png(png);
  return Record(time, event);
}

}  // namespace trainmark
