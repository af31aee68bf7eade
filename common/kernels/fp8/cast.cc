#include "common/kernels/fp8/cast.h"

#include <algorithm>
#include <cstdint>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/fp8/gpu.h"
#include "common/kernels/launch.h"

namespace trainmark {
namespace {

const FastPath kFp8Cast({.name = "fp8_cast", .on_gpu = true});

torch::Tensor LargestMagnitude(const torch::Tensor& x) {
  // Enough blocks to fill a card, and few enough that their atomic operations do not queue up.
  constexpr int64_t kMaxBlocks = 1024;
  const int64_t packs = x.numel() / gpu::kPackSize;
  const int blocks = std::min(DivideRoundingUp(packs, gpu::kThreads), kMaxBlocks);
  torch::Tensor largest = x.new_zeros({}, torch::kFloat);
  WithStorageType(x.scalar_type(), [&]<typename T>() {
    Launch(x.device(), blocks,
           gpu::FindLargest<T>{packs, blocks, DataAs<gpu::Pack<T>>(x), DataAs<float>(largest)},
           {x, largest});
  });
  return largest;
}

Fp8Matrix CastOnGpu(const torch::Tensor& x, const Fp8Cast& cast) {
  const int64_t rows = x.size(0);
  const int columns = x.size(1);
  const int64_t padded_rows = RoundUp(rows, kFp8Multiple);
  Fp8Matrix result = {
      .values = cast.wants_values ? x.new_empty({rows, columns}, cast.type) : torch::Tensor(),
      .transposed =
          cast.wants_transposed ? x.new_empty({columns, padded_rows}, cast.type) : torch::Tensor(),
      .largest = cast.largest.defined() ? cast.largest : LargestMagnitude(x),
      .scale = x.new_empty({}, torch::kFloat)};
  WithStorageType(x.scalar_type(), [&]<typename T>() {
    const gpu::CastTiles<T> kernel = {.rows = rows,
                                      .padded_rows = padded_rows,
                                      .columns = columns,
                                      .is_e5m2 = cast.type == torch::kFloat8_e5m2,
                                      .input = DataAs<gpu::Pack<T>>(x),
                                      .largest = DataAs<float>(result.largest),
                                      .values = DataAs<gpu::Fp8Bytes<8>>(result.values),
                                      .transposed = DataAs<gpu::Fp8Bytes<16>>(result.transposed),
                                      .scale = DataAs<float>(result.scale)};
    Launch(x.device(),
           DivideRoundingUp(rows, gpu::kFp8Tile) * DivideRoundingUp(columns, gpu::kFp8Tile), kernel,
           {x, result.largest, result.values, result.transposed, result.scale});
  });
  return result;
}

}  // namespace

Fp8Matrix CastToFp8(const torch::Tensor& matrix, const Fp8Cast& cast) {
  TORCH_CHECK(matrix.dim() == 2 && matrix.numel() > 0 && matrix.size(1) % kFp8Multiple == 0);
  kFp8Cast.Qualify({matrix}, [&](const Tensors& copies) -> Tensors {
    const Fp8Matrix result = CastToFp8(copies[0], cast);
    // As bytes, the values are compared exactly.
    const auto bytes = [](const torch::Tensor& x) {
      return x.defined() ? x.view(torch::kByte) : x;
    };
    return {bytes(result.values), bytes(result.transposed), result.scale};
  });
  return kFp8Cast.IsOn(matrix.device()) ? CastOnGpu(matrix.contiguous(), cast)
                                        : CastToFp8Reference(matrix, cast);
}

}  // namespace trainmark
