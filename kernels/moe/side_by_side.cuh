/// @file
/// Consumers that share a wide tile by its columns. They fetch as little as those of together.cuh,
/// and can quantise as those of in_turns.cuh can (sm_90a).
#pragma once

#include "kernels/moe/interleaved.cuh"
#include "kernels/moe/together.cuh"

namespace tilebook::moe::hopper {

/// `Consumers`, of which each warpgroup has all 128 rows, and half of the 256 columns.
struct SideBySide {
  static constexpr int kCols = 2 * Interleaved::kCols;    ///< Of a tile.
  static constexpr int kTeams = 1;                        ///< Both warpgroups work on each.
  static constexpr int kWarpRows = kWarpSize;             ///< Two strips.
  static constexpr int kSlots = Together<kCols>::kSlots;  ///< They leave 32 KB for the patches.

  // [sides]
  /// Makes tile after tile.
  template <class Epilogue>
  __device__ static void run(Shared<SideBySide>& shared, int steps, const Epilogue& epilogue,
                             int warp) {
    const int left = warp / 4 * Interleaved::kCols;
    auto& ring = shared.ring;
    uint32_t turn = 0;
    for (int round = 0;; ++round) {
      const Job whole = shared.orders.take_as_warp(round).job;
      if (!whole) return;
      const Job job = whole.from({warp % 4 * kWarpRows, left});
      Interleaved sums;
#pragma unroll 2
      for (int step = 0; step < steps; ++step, ++turn) {
        multiply(sums, ring.receive(turn), left, /*accumulate=*/step > 0);
        if (step == max(steps - kPrefetchLead, 0))
          epilogue.prefetch(job, kWarpRows, Interleaved::kCols);
        ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
        if (step > 0) ring.release(turn - 1);
      }
      tile::finish_mma(sums);
      ring.release(turn - 1);
      if (whole.rows > 0) epilogue.template finish<true>(in_order(sums), job, shared.patches[warp]);
    }
  }
  // [sides]
};

/// Queues a product in tiles of 128 x 256, with the consumers that its output needs.
template <class Epilogue>
Status launch_wide(const Product& product, int n, const Epilogue& epilogue, cudaStream_t stream,
                   int band) {
  if (is_quantised(product.y.format)) return launch<SideBySide>(product, n, epilogue, stream, band);
  return launch<Together<SideBySide::kCols>>(product, n, epilogue, stream, band);
}

}  // namespace tilebook::moe::hopper
