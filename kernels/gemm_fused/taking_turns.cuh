/// @file
/// The kernel of stage 5. It is a header so that it can be given an epilogue of your own (sm_90a).
#pragma once

#include <climits>

#include "kernels/gemm_fused/hopper.cuh"

namespace tilebook::gemm_fused {
namespace turns {

inline constexpr int kConsumerWarps = 8;             ///< Two warpgroups.
inline constexpr int kThreads = 3 * kWarpgroupSize;  ///< The third has the producer.

/// A block's shared memory.
template <class B, class T>
struct Shared {
  /// Two boxes take a strip of 128 columns without a wait.
  using Stores = tile::WarpStores<B::kCols <= 128 ? 2 : 1, tile::kStripRows, T>;

  Ring<B, T> ring;                      ///< Both warpgroups' tiles go through it in turn.
  Stores::Boxes boxes[kConsumerWarps];  ///< Each warp has its own.
  ptx::Mbarrier started[2];  ///< A phase ends when a warpgroup has started a tile's last product.
};

/// A warpgroup takes every other tile of the block.
template <class B, class T, class Finish>
__device__ void consume(Shared<B, T>& shared, const Problem<B, T, Finish>& p, int warp) {
  const int warpgroup = warp / 4;
  auto& ring = shared.ring;
  typename Shared<B, T>::Stores stores(p.d, shared.boxes[warp]);
  // [turns]
  for (int round = warpgroup; p.tiles.has(round); round += 2) {
    tile::WarpgroupTile<B::kRows, B::kCols> sums;
    const tile::Corner corner = p.tiles.corner(round);
    if constexpr (requires { p.epilogue.prefetch(corner, sums); })
      p.epilogue.prefetch(corner, sums);
    // Not only for speed: a parity cannot tell this tile's laps of the ring from the other's.
    if (round > 0) ptx::mbarrier_wait(shared.started[1 - warpgroup], (round - 1) / 2 % 2);
    uint32_t turn = static_cast<uint32_t>(round) * p.steps;
    for (int step = 0; step < p.steps; ++step, ++turn) {
      const auto& slot = ring.receive(turn);
      tile::mma(sums, slot.a, slot.b, /*accumulate=*/step > 0);
      if (step == p.steps - 1 && tile::lane_index() == 0)
        ptx::mbarrier_arrive(shared.started[warpgroup]);
      ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
      if (step > 0) ring.release(turn - 1);
    }
    tile::finish_mma(sums);
    ring.release(turn - 1);
    // A strip at a time: its loads are in flight together, and TMA empties the boxes meanwhile.
#pragma unroll
    for (int strip = 0; strip < sums.kStrips; ++strip) {
      const tile::Corner at = corner + tile::Corner{sums.top_of(strip), 0};
      stores.start_all(at, p.epilogue(tile::piece<B::kCols>(sums, strip, 0), at));
    }
  }
  // [turns]
  stores.finish();
}

/// Sets the block up, and gives each warp its role.
template <class B, class T, class Finish>
__global__ void __launch_bounds__(kThreads, 1)
    taking_turns(const __grid_constant__ Problem<B, T, Finish> p) {
  auto& shared = tile::dynamic_shared<Shared<B, T>>();
  const int warp = tile::warp_index();
  if (threadIdx.x == 0) {
    tile::prefetch_maps(p.a, p.b, p.d);
    for (ptx::Mbarrier& barrier : shared.started) ptx::mbarrier_init(barrier, kConsumerWarps / 2);
    shared.ring.init(kConsumerWarps / 2);  // Each slot is read by one warpgroup.
  }
  tile::Cluster<B::kCluster>::sync();  // The barriers exist before anyone signals them.
  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<24>();
    if (warp == kConsumerWarps && ptx::elect_one()) produce(shared.ring, p);
  } else {
    ptx::grow_registers<240>();
    consume(shared, p, warp);
  }
}

/// The build that is fastest on most shapes.
using Usual = Build<128, 128, 6, 2>;

/// And its settings.
inline constexpr Settings kUsualSettings{.band = 8};

}  // namespace turns

/// Queues D = epilogue(A B^T) on a Hopper card. It fails unless n and k are multiples of 8, and the
/// matrices are aligned to 16 bytes.
/// @param epilogue is copied to the card. Each warp calls it with each piece of its sums, a
/// tile::RegisterTile, and that piece's tile::Corner in D. It returns the tile to be stored there.
template <class B = turns::Usual, class T, class Finish>
Status with_epilogue(const Product<T>& product, const Finish& epilogue, cudaStream_t stream,
                     const Settings& settings = turns::kUsualSettings) {
  // Not Limits::admit(), which would make a program link to more than these headers.
  const auto [a, b, d, m, n, k] = product;
  constexpr Limits kLimits = kAlignedRows;
  Status valid = first_failure({
      gemm::admit_extents({m, n, k}, kLimits.multiple_of, kLimits.at_most),
      admit_tensor("a", a, kLimits.alignment),
      admit_tensor("b", b, kLimits.alignment),
      admit_tensor("d", d, kLimits.alignment),
      admit_extent("band", settings.band, 0, INT_MAX),
  });
  if (!valid.ok()) return valid;
  const tile::Launch grid{
      .threads = turns::kThreads, .shared_bytes = sizeof(turns::Shared<B, T>), .stream = stream};
  return launch_persistent(turns::taking_turns<B, T, Finish>, grid, product, epilogue, settings);
}

}  // namespace tilebook::gemm_fused
