// Held back by: L2 traffic. Neighbouring blocks fetch the same tile of B, each for itself.
// The change: two blocks form a cluster. Each fetches half of that tile, for both.
// Should move: bytes read from L2, down by up to a third.

#include <algorithm>

#include "kernels/gemm/stage.hpp"
#include "kernels/tile/tile.cuh"

namespace tilebook::gemm {
namespace {

constexpr int kTileM = 128;
constexpr int kTileN = 256;
constexpr int kTileK = tile::kTileWidth;
constexpr int kSlots = 4;
constexpr int kCluster = 2;
constexpr int kShareOfB = kTileN / kCluster;  // The rows of B that each block fetches for all.
constexpr int kBand = 8;                      // In cluster tiles.
constexpr int kConsumerWarps = kTileM / tile::kStripRows;
constexpr int kThreads = kConsumerWarps * kWarpSize + kWarpgroupSize;

static_assert(kTileM % tile::kWarpgroupRows == 0, "the warpgroup tile must divide the block tile");

// The blocks of a cluster take tiles that lie one below the other, and so need the same tile of B.
using Tiling = tile::Tiling<kCluster * kTileM, kTileN>;
using Slot = tile::OperandTiles<kTileM, kTileN>;
using MatrixA = tile::TmaMatrix<kTileM>;
using MatrixB = tile::TmaMatrix<kShareOfB>;
using Ring = tile::Ring<Slot, kSlots, kCluster>;

__device__ tile::Corner locate(const Tiling& tiling, int index) {
  const tile::Corner corner = tiling.grouped(index, kBand);
  return {corner.row + ptx::cluster_rank() * kTileM, corner.col};
}

__device__ void produce(Ring& ring, const MatrixA& a, const MatrixB& b, Tiling tiling, int steps) {
  constexpr uint16_t kEveryBlock = (1 << kCluster) - 1;
  const int share = ptx::cluster_rank() * kShareOfB;
  uint32_t turn = 0;
  for (int index = blockIdx.x / kCluster; index < tiling.count(); index += gridDim.x / kCluster) {
    const tile::Corner corner = locate(tiling, index);
    const bool backwards = index / (gridDim.x / kCluster) % 2 != 0;
    for (int step = 0; step < steps; ++step, ++turn) {
      const int k0 = (backwards ? steps - 1 - step : step) * kTileK;
      // [multicast]
      // The slot is free once the consumers of both blocks have released it, and full once it has
      // this block's A and both halves of B, whoever asked for them.
      Slot& slot = ring.claim(turn);
      tile::start_load(slot.a, a, {corner.row, k0}, ring.full(turn));
      ptx::tma_multicast(slot.b.rows[share], b.map, corner.col + share, k0, ring.full(turn),
                         kEveryBlock);
      // [multicast]
    }
  }
  ring.drain(turn);  // No block leaves while its peer may still signal its barriers.
}

__device__ void consume(Ring& ring, const tile::Output& c, Tiling tiling, int steps, int warp) {
  const int y = warp / 4 * tile::kWarpgroupRows;
  tile::WarpgroupTile<tile::kWarpgroupRows, kTileN> sums;
  uint32_t turn = 0;
  for (int index = blockIdx.x / kCluster; index < tiling.count(); index += gridDim.x / kCluster) {
    for (int step = 0; step < steps; ++step, ++turn) {
      const Slot& slot = ring.receive(turn);
      tile::mma(sums, tile::band<tile::kWarpgroupRows>(slot.a, y), slot.b, /*accumulate=*/step > 0);
      ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
      if (step > 0) ring.release(turn - 1);
    }
    const tile::Corner corner = locate(tiling, index);  // While the last products run.
    tile::finish_mma(sums);
    ring.release(turn - 1);
    tile::store(c, {corner.row + y, corner.col}, sums);
  }
}

__global__ void __launch_bounds__(kThreads, 1)
    multicast(const __grid_constant__ MatrixA a, const __grid_constant__ MatrixB b, tile::Output c,
              int steps) {
  auto& ring = tile::dynamic_shared<Ring>();
  const Tiling tiling(c.rows, c.cols);
  const int warp = tile::warp_index();

  if (threadIdx.x == 0) ring.init(kConsumerWarps);
  ptx::cluster_sync_relaxed();  // Both blocks' barriers exist before either signals the other's.

  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<40>();
    if (warp == kConsumerWarps && ptx::elect_one()) produce(ring, a, b, tiling, steps);
  } else {
    ptx::grow_registers<232>();
    consume(ring, c, tiling, steps, warp);
  }
}

Status launch(const Arguments& args, cudaStream_t stream) {
  const auto [a, b, c, m, n, k] = args;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  tile::TensorMaps maps;
  const MatrixA a_map = maps.describe<kTileM>(a, m, k);
  const MatrixB b_map = maps.describe<kShareOfB>(b, n, k);
  if (!maps.status().ok()) return maps.status();
  const tile::Launch grid{.blocks = kCluster * std::min(Tiling(m, n).count(), card.sms / kCluster),
                          .cluster = kCluster,
                          .threads = kThreads,
                          .shared_bytes = sizeof(Ring),
                          .stream = stream};
  return grid(multicast, a_map, b_map, tile::Output{c, m, n}, ceil_div(k, kTileK));
}

const Stage kStage({
    .title = "Clusters and TMA multicast",
    .parent = "12_persistent",
    .limits = kAlignedInputRows,
    .launch = launch,
});

}  // namespace
}  // namespace tilebook::gemm
