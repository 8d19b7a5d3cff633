/// @file
/// Consumers that share a tile, as in chapter 3. Theirs is the fastest main loop, but the tensor
/// cores wait during the epilogue (sm_90a).
#pragma once

#include "kernels/moe/hopper.cuh"

namespace tilebook::moe::hopper {

/// `Consumers`, of which each warpgroup has 64 rows of `kWidth` columns.
template <int kWidth>
struct Together {
  static constexpr int kCols = kWidth;                ///< Of a tile.
  static constexpr int kTeams = 1;                    ///< Both warpgroups work on each.
  static constexpr int kWarpRows = tile::kStripRows;  ///< One strip.
  /// As many as fit in 192 KB.
  static constexpr int kSlots = (192 << 10) / sizeof(tile::OperandTiles<kSlab, kCols>);

  // [together]
  /// Makes tile after tile.
  template <class Epilogue>
  __device__ static void run(Shared<Together>& shared, int steps, const Epilogue& epilogue,
                             int warp) {
    constexpr int kRows = tile::kWarpgroupRows;
    auto& ring = shared.ring;
    uint32_t turn = 0;
    for (int round = 0;; ++round) {
      const Job whole = shared.orders.take_as_warp(round).job;
      if (!whole) return;
      // The shuffle tells the compiler that the warp agrees.
      if (__shfl_sync(0xffffffff, whole.rows, 0) <= warp / 4 * kRows) {
        for (int step = 0; step < steps; ++step, ++turn) pass(ring, turn);
        continue;
      }
      const Job job = whole.from({warp * kWarpRows, 0});
      tile::WarpgroupTile<kRows, kCols> sums;
#pragma unroll 2
      for (int step = 0; step < steps; ++step, ++turn) {
        const auto& slot = ring.receive(turn);
        tile::mma(sums, tile::band<kRows>(slot.a, warp / 4 * kRows), slot.b,
                  /*accumulate=*/step > 0);
        if (step == max(steps - kPrefetchLead, 0)) epilogue.prefetch(job, kWarpRows, kCols);
        ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
        if (step > 0) ring.release(turn - 1);
      }
      tile::finish_mma(sums);
      ring.release(turn - 1);
      if (job.rows > 0)
        epilogue.template finish<true>(tile::piece<kCols>(sums, 0, 0), job, shared.patches[warp]);
    }
  }
  // [together]

 private:
  // A warpgroup that has no tokens leaves the tensor cores to the other, but must keep in step.
  __device__ static void pass(auto& ring, uint32_t turn) {
    ring.receive(turn);
    __syncwarp();  // No lane is still waiting for a phase that the producer may soon end again.
    ring.release(turn);
  }
};

}  // namespace tilebook::moe::hopper
