// A CPU allocator for LibTorch that keeps the memory of freed tensors for reuse.

#ifndef TRAINMARK_COMMON_KERNELS_ARENA_ALLOCATOR_H_
#define TRAINMARK_COMMON_KERNELS_ARENA_ALLOCATOR_H_

namespace trainmark {

// Makes LibTorch allocate large CPU tensors from ProcessArena(). The C library would return each
// freed tensor to the operating system, and every step would fault the same pages in again.
void AllocateTensorsFromArena();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ARENA_ALLOCATOR_H_
