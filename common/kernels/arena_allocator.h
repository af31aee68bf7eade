#ifndef TRAINMARK_COMMON_KERNELS_ARENA_ALLOCATOR_H_
#define TRAINMARK_COMMON_KERNELS_ARENA_ALLOCATOR_H_

namespace trainmark {

// From now on LibTorch takes large CPU tensors from ProcessArena(). The C library would give each
// back to the kernel when it is freed, and every step would fault the same pages in again.
void AllocateTensorsFromArena();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ARENA_ALLOCATOR_H_
