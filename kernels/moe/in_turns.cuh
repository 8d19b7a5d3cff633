/// @file
/// Consumers that each have a tile of their own, as in chapter 4. One's epilogue hides behind the
/// other's products, and a warp holds 32 consecutive tokens, so it can quantise them (sm_90a).
#pragma once

#include "kernels/moe/hopper.cuh"
#include "kernels/moe/interleaved.cuh"

namespace tilebook::moe::hopper {

/// `Consumers`, of which each warpgroup takes every other tile of 128 x 128.
struct InTurns {
  static constexpr int kCols = Interleaved::kCols;  ///< Of a tile.
  static constexpr int kTeams = 2;                  ///< The warpgroups.
  static constexpr int kWarpRows = kWarpSize;       ///< Two strips.
  static constexpr int kSlots = 6;                  ///< They leave 32 KB for the patches.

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
      Interleaved sums;
      uint32_t turn = static_cast<uint32_t>(round) * steps;
      for (int step = 0; step < steps; ++step, ++turn) {
        multiply(sums, ring.receive(turn), /*left=*/0, /*accumulate=*/step > 0);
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
};

}  // namespace tilebook::moe::hopper
