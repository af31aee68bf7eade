#include "common/base/arena.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "common/base/random.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(ArenaTest, MergesFreedNeighbours) {
  Arena arena(1 << 20);
  void* first = arena.Allocate(1000);
  void* second = arena.Allocate(1000);
  void* third = arena.Allocate(1000);
  ASSERT_NE(arena.Allocate(1000), nullptr);
  arena.Free(first);
  arena.Free(third);
  arena.Free(second);
  EXPECT_EQ(arena.Allocate(3000), first);
}

TEST(ArenaTest, BlocksAreAlignedAndNeverOverlap) {
  Arena arena(1 << 16);
  RandomStream random(RandomKey(1, "test"), 0, 0);
  std::vector<std::span<char>> blocks(50);
  const auto release = [&](int slot) {
    if (blocks[slot].empty()) return;
    EXPECT_EQ(std::ranges::count(blocks[slot], slot), blocks[slot].size());
    arena.Free(blocks[slot].data());
  };
  for (int i = 0; i < 2000; ++i) {
    const int slot = random.Below(blocks.size());
    release(slot);
    const size_t bytes = 1 + random.Below(100'000);
    blocks[slot] = {static_cast<char*>(arena.Allocate(bytes)), bytes};
    EXPECT_EQ(reinterpret_cast<uintptr_t>(blocks[slot].data()) % Arena::kAlignment, 0);
    std::memset(blocks[slot].data(), slot, bytes);
  }
  for (int slot = 0; slot < blocks.size(); ++slot) release(slot);
  EXPECT_EQ(arena.bytes_in_use(), 0);
}

TEST(ArenaTest, ReturnsNullWhenTheSystemRefuses) {
  EXPECT_EQ(Arena(1 << 20).Allocate(size_t{1} << 60), nullptr);
}

}  // namespace
}  // namespace trainmark
