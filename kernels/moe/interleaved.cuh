/// @file
/// Products of 128 x 128 that leave each warp of a warpgroup 32 consecutive tokens, which is what
/// it needs to quantise them (sm_90a).
#pragma once

#include "kernels/moe/product.hpp"
#include "kernels/tile/tile.cuh"

namespace tilebook::moe::hopper {

/// A warpgroup's sums. Its two strips take turns at groups of 8 rows.
using Interleaved = tile::WarpgroupTile<kSlab, kSlab>;

// [interleave]
/// Starts the products of a slot's tokens with its weights from row `left`. A wgmma gives each warp
/// two groups of 8 rows, which lie a stride apart. With that stride doubled, one wgmma takes the
/// even groups and one the odd, and warp w gets the 32 rows from 32 w.
template <class Slot>
__device__ void multiply(Interleaved& sums, const Slot& slot, int left, bool accumulate) {
  constexpr uint64_t kGroup = 8 * tile::kChunksPerRow;
  const uint64_t a = (tile::describe(tile::view(slot.a)) | tile::kSwizzle128) + (kGroup << 32);
  const uint64_t b = tile::describe(tile::band<kSlab>(slot.b, left)) | tile::kSwizzle128;
  ptx::wgmma_fence();
#pragma unroll
  for (int chunk = 0; chunk < tile::kChunksPerRow; chunk += 2) {
    ptx::wgmma_m64k16(sums.blocks[0], a + chunk, b + chunk, accumulate || chunk > 0);
    ptx::wgmma_m64k16(sums.blocks[1], a + kGroup + chunk, b + chunk, accumulate || chunk > 0);
  }
  ptx::wgmma_commit();
}

/// A warp's own rows. That only renames registers.
__device__ inline tile::RegisterTile<kWarpSize, kSlab> in_order(const Interleaved& sums) {
  tile::RegisterTile<kWarpSize, kSlab> own;
  own.each([&](tile::Held at) {
    own.set(at, sums[{at.value / 2 % 2, at.block, (at.value & ~2) | 2 * at.strip}]);
  });
  return own;
}
// [interleave]

}  // namespace tilebook::moe::hopper
