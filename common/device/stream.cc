#include "common/device/stream.h"

#include <map>
#include <tuple>

#include "absl/base/no_destructor.h"
#include "absl/synchronization/mutex.h"
#include "c10/core/Event.h"
#include "c10/core/StreamGuard.h"
#include "c10/core/impl/VirtualGuardImpl.h"

namespace trainmark {
namespace {

c10::Stream StreamFor(SideStream purpose, torch::Device device, int lane) {
  static absl::NoDestructor<absl::Mutex> mutex;
  static absl::NoDestructor<std::map<std::tuple<SideStream, int, int>, c10::Stream>> streams;
  const absl::MutexLock lock(*mutex);
  const std::tuple<SideStream, int, int> key = {purpose, device.index(), lane};
  if (!streams->contains(key)) {
    // LibTorch hands out pooled streams round-robin. Use the high-priority pool, because NCCL and
    // graphs take their streams from the low-priority pool.
    streams->emplace(key, c10::impl::VirtualGuardImpl(device.type())
                              .getStreamFromGlobalPool(device, /*isHighPriority=*/true));
  }
  return streams->at(key);
}

}  // namespace

c10::Stream CurrentStream(torch::Device device) {
  return c10::impl::VirtualGuardImpl(device.type()).getStream(device);
}

void RunOnSideStream(SideStream purpose, torch::Device device, absl::FunctionRef<void()> work,
                     int lane) {
  if (device.is_cpu()) return work();
  const c10::Stream stream = StreamFor(purpose, device, lane);
  const c10::StreamGuard current(stream);
  work();
  c10::Event done(device.type());
  done.record(stream);
  done.synchronize();
}

torch::Tensor MoveTo(const torch::Tensor& tensor, torch::Device device) {
  // Without record_stream, the tensor's memory could be reused by the stream that allocated it
  // while the current stream is still reading it.
  if (tensor.is_cuda() && device.is_cuda()) tensor.record_stream(CurrentStream(device));
  return tensor.to(device, /*non_blocking=*/device.is_cuda());
}

}  // namespace trainmark
