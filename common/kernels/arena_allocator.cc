#include "common/kernels/arena_allocator.h"

#include <new>

#include "c10/core/CPUAllocator.h"
#include "c10/core/impl/alloc_cpu.h"
#include "common/base/arena.h"

namespace trainmark {
namespace {

class ArenaAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    // Small tensors are allocated and freed in no fixed order, and would fragment the arena.
    void* data = bytes < kSmallBytes ? c10::alloc_cpu(bytes) : ProcessArena().Allocate(bytes);
    if (data == nullptr && bytes > 0) throw std::bad_alloc();
    return {data, data, &Free, c10::Device(c10::kCPU)};
  }

  // oneDNN needs a raw deleter, which it calls without the size.
  c10::DeleterFnPtr raw_deleter() const override { return &Free; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  static constexpr size_t kSmallBytes = 32 * 1024;

  static void Free(void* data) {
    if (ProcessArena().Owns(data)) return ProcessArena().Free(data);
    c10::free_cpu(data);
  }
};

}  // namespace

void AllocateTensorsFromArena() {
  static auto* const allocator = new ArenaAllocator;
  c10::SetCPUAllocator(allocator, /*priority=*/1);
}

}  // namespace trainmark
