/// @file
/// Consumers that each have a tile of their own, as in chapter 4. One's epilogue hides behind the
/// other's products, and a warp holds 32 consecutive tokens, so it can quantise them (sm_90a).
#pragma once

#include "kernels/moe/hopper.cuh"

namespace tilebook::moe::hopper {

/// `Consumers`, of which each warpgroup takes every other tile of 128 x 128.
struct InTurns {
  static constexpr int kCols = 128;            ///< Of a tile.
  static constexpr int kTeams = 2;             ///< The warpgroups.
  static constexpr int kWarpRows = kWarpSize;  ///< Two strips.
  static constexpr int kSlots = 6;             ///< They leave 32 KB for the patches.

  // [turns]
  /// Makes tile after tile.
  template <class Epilogue>
  __device__ static void run(Shared<InTurns>& shared, int steps, const Epilogue& epilogue,
                             int warp) {
    const int team = warp / 4;
    auto& ring = shared.ring;
    for (int round = team;; round += kTeams) {
      const Job whole = shared.orders.take_as_warp(round).job;
      if (!whole) return;
      const Job job = whole.from({warp % 4 * kWarpRows, 0});
      // Not only for speed: a parity cannot tell this tile's laps of the ring from the other's.
      if (round > 0) ptx::mbarrier_wait(shared.started[1 - team], (round - 1) / 2 % 2);
      Sums sums;
      uint32_t turn = static_cast<uint32_t>(round) * steps;
      for (int step = 0; step < steps; ++step, ++turn) {
        multiply(sums, ring.receive(turn), /*accumulate=*/step > 0);
        if (step == steps - 1 && tile::lane_index() == 0)
          ptx::mbarrier_arrive(shared.started[team]);
        if (step == max(steps - kPrefetchLead, 0)) epilogue.prefetch(job, kWarpRows, kCols);
        ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
        if (step > 0) ring.release(turn - 1);
      }
      tile::finish_mma(sums);
      ring.release(turn - 1);
      if (whole.rows > 0) epilogue.template finish<true>(in_order(sums), job, shared.patches[warp]);
    }
  }
  // [turns]

 private:
  using Sums = tile::WarpgroupTile<kSlab, kCols>;

  // [interleave]
  // A wgmma gives each warp two groups of 8 rows, which lie a stride apart. With that stride
  // doubled, one wgmma takes the even groups and one the odd, and warp w gets the 32 from 32 w.
  __device__ static void multiply(Sums& sums, const tile::OperandTiles<kSlab, kCols>& slot,
                                  bool accumulate) {
    constexpr uint64_t kGroup = 8 * tile::kChunksPerRow;
    const uint64_t a = (tile::describe(tile::view(slot.a)) | tile::kSwizzle128) + (kGroup << 32);
    const uint64_t b = tile::describe(tile::view(slot.b)) | tile::kSwizzle128;
    ptx::wgmma_fence();
#pragma unroll
    for (int chunk = 0; chunk < tile::kChunksPerRow; chunk += 2) {
      ptx::wgmma_m64k16(sums.blocks[0], a + chunk, b + chunk, accumulate || chunk > 0);
      ptx::wgmma_m64k16(sums.blocks[1], a + kGroup + chunk, b + chunk, accumulate || chunk > 0);
    }
    ptx::wgmma_commit();
  }

  // That only renames registers.
  __device__ static tile::RegisterTile<kWarpRows, kCols> in_order(const Sums& sums) {
    tile::RegisterTile<kWarpRows, kCols> own;
    own.each([&](tile::Held at) {
      own.set(at, sums[{at.value / 2 % 2, at.block, (at.value & ~2) | 2 * at.strip}]);
    });
    return own;
  }
  // [interleave]
};

}  // namespace tilebook::moe::hopper
