/// @file
/// mma() for a warpgroup, with wgmma (sm_90a).
#pragma once

#include "kernels/ptx/wgmma.cuh"
#include "kernels/tile/descriptor.cuh"
#include "kernels/tile/registers.cuh"

namespace tilebook::tile {

/// Emits nothing, but keeps the compiler from moving an access to `sums` across this point. Call it
/// between a change to the sums and an mma() from shared memory that adds to them, or the change
/// may slip past that one's fence. mma() leaves it to you, since it alters a main loop's code.
template <int kHeight, int kWidth>
__device__ void pin(WarpgroupTile<kHeight, kWidth>& sums) {
  for (auto& strip : sums.blocks) ptx::pin_registers(strip);
}

/// The bits of a `wgmma` descriptor that name the swizzle of a SharedTile.
inline constexpr uint64_t kSwizzle128 = uint64_t{1} << 62;

/// See mma(). It starts one wgmma group, which owns all three tiles until a wait covers it.
template <class Sums, class A, class B>
__device__ void start_warpgroup_mma(Sums& sums, const A& a, const B& b, bool accumulate) {
  constexpr bool kBf16 = kIsBf16<typename A::Element>;
  uint64_t a_start = 0;
  if constexpr (InShared<A>) a_start = describe(view(a)) | kSwizzle128;
  const uint64_t b_start = describe(b) | kSwizzle128;
  if constexpr (!InShared<A>) pin(sums);  // Such sums have usually just been rescaled.
  ptx::wgmma_fence();
#pragma unroll
  for (int k = 0; k < A::kCols; k += 16) {
    const uint64_t b_slice = b_start + descriptor_offset<B>(0, k);
    for (int i = 0; i < Sums::kStrips; ++i) {
      if constexpr (InShared<A>) {
        using View = decltype(view(a));
        ptx::wgmma_m64k16<kBf16, View::kTransposed, B::kTransposed>(
            sums.blocks[i], a_start + descriptor_offset<View>(i * kWarpgroupRows, k), b_slice,
            accumulate || k > 0);
      } else {
        static_assert(A::kWarps == Sums::kWarps,
                      "mma: for a warpgroup's sums, an A in registers must be a WarpgroupTile too");
        ptx::wgmma_m64k16<kBf16, false, B::kTransposed>(sums.blocks[i], a.blocks[i][k / 16],
                                                        b_slice, accumulate || k > 0);
      }
    }
  }
  ptx::wgmma_commit();
}

/// Waits for all of the warpgroup's products, after which `sums` may be read.
template <int kHeight, int kWidth>
__device__ void finish_mma(WarpgroupTile<kHeight, kWidth>& sums) {
  ptx::wgmma_wait<0>();
  pin(sums);
}

}  // namespace tilebook::tile
