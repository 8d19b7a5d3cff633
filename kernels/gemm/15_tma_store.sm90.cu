// Held back by: the epilogue. The tensor cores wait while each thread stores 64 scattered words.
// The change: a finished tile is rounded into spare registers, and the next one starts at once.
//   Meanwhile the old tile leaves piece by piece, through stmatrix and a TMA store.
// Should move: tensor-core busy time, most of all when k is short.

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
constexpr int kConsumers = kConsumerWarps * kWarpSize;
constexpr int kThreads = kConsumers + kWarpgroupSize;

// A warp stores its 16 x 256 results in pieces of 16 x 64, each made of 16 x 16 blocks, through as
// many boxes of shared memory as fit beside the ring.
constexpr int kPieces = kTileN / tile::kTileWidth;
constexpr int kBlocksPerPiece = tile::kTileWidth / 16;
constexpr int kBoxes = 2;

static_assert(kTileM == 2 * tile::kWarpgroupRows, "the block tile must be two warpgroup tiles");

// The blocks of a cluster take tiles that lie one below the other, and so need the same tile of B.
using Tiling = tile::Tiling<kCluster * kTileM, kTileN>;
using Slot = tile::OperandTiles<kTileM, kTileN>;
using MatrixA = tile::TmaMatrix<kTileM>;
using MatrixB = tile::TmaMatrix<kShareOfB>;
using MatrixC = tile::TmaMatrix<tile::kStripRows>;
using Ring = tile::Ring<Slot, kSlots, kCluster>;
using Sums = tile::WarpgroupTile<tile::kWarpgroupRows, kTileN>;
using Piece = uint32_t[kBlocksPerPiece][4];
using Box = tile::SharedTile<tile::kStripRows>;

struct Shared {
  Ring ring;
  Box boxes[kConsumerWarps][kBoxes];
};

__device__ tile::Corner locate(const Tiling& tiling, int index) {
  const tile::Corner corner = tiling.grouped(index, kBand);
  return {corner.row + ptx::cluster_rank() * kTileM, corner.col};
}

__device__ void produce(Ring& ring, const MatrixA& a, const MatrixB& b, Tiling tiling, int steps) {
  uint32_t turn = 0;
  for (int index = blockIdx.x / kCluster; index < tiling.count(); index += gridDim.x / kCluster) {
    const tile::Corner corner = locate(tiling, index);
    const bool backwards = index / (gridDim.x / kCluster) % 2 != 0;
    for (int step = 0; step < steps; ++step, ++turn) {
      const int k0 = (backwards ? steps - 1 - step : step) * kTileK;
      Slot& slot = ring.claim(turn);
      tile::start_load(slot.a, a, {corner.row, k0}, ring.full(turn));
      tile::start_multicast<kCluster>(slot.b, b, {corner.col, k0}, ring.full(turn));
    }
  }
  ring.drain(turn);  // No block leaves while its peer may still signal its barriers.
}

// [store]
// Sends one finished piece to C, by way of a box that only this warp uses.
__device__ void store_piece(const MatrixC& c, int row, int col, const Piece& piece, Box& box) {
  if (ptx::elect_one()) ptx::tma_store_wait_read<kBoxes - 1>();  // TMA has finished with the box.
  __syncwarp();                                                  // And every lane knows it.
  const int lane = tile::lane_index();
#pragma unroll
  for (int i = 0; i < kBlocksPerPiece; ++i) {
    ptx::stmatrix_x4(&box.chunk(lane % 16, 2 * i + lane / 16), piece[i]);
  }
  ptx::fence_proxy_async();  // TMA will see this lane's writes.
  __syncwarp();              // And every other lane's.
  if (ptx::elect_one()) {
    ptx::tma_store(c.map, row, col, &box);
    ptx::tma_store_commit();
  }
}
// [store]

// Rounded, a block of sums is four 8 x 8 matrices, in just the order that stmatrix takes.
__device__ void round_to_bf16(Piece (&pieces)[kPieces], const Sums& sums) {
  Sums::each<2>([&](tile::Held at) {
    const float2 pair = sums.pair(at);
    pieces[at.block / kBlocksPerPiece][at.block % kBlocksPerPiece][at.value / 2] =
        tile::pack(pair.x, pair.y);
  });
}

__device__ void consume(Shared& shared, const MatrixC& c, Tiling tiling, int steps, int warp) {
  Ring& ring = shared.ring;
  const int warpgroup = warp / 4;
  Sums sums;
  uint32_t turn = 0;
  int step = 0;
  // Nothing else belongs in this loop: a few more instructions leave the tensor cores waiting.
  const auto multiply_until = [&](int end) {
#pragma unroll 2
    for (; step < end; ++step, ++turn) {
      const Slot& slot = ring.receive(turn);
      tile::mma(sums, tile::band<tile::kWarpgroupRows>(slot.a, warpgroup * tile::kWarpgroupRows),
                slot.b,
                /*accumulate=*/step > 0);
      ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
      if (step > 0) ring.release(turn - 1);
    }
  };

  Piece finished[kPieces];  // The previous tile, in half the registers that its sums took.
  tile::Corner corner{};    // Where it belongs.
  const auto store = [&](int piece) {
    store_piece(c, corner.row + warp * tile::kStripRows, corner.col + piece * tile::kTileWidth,
                finished[piece], shared.boxes[warp][piece % kBoxes]);
  };

  const int first = blockIdx.x / kCluster;
  // With fewer steps, the first warpgroup could get a whole tile ahead and arrive twice.
  const bool staggered = steps > kSlots;
  // [overlap]
  for (int index = first; index < tiling.count(); index += gridDim.x / kCluster, step = 0) {
    if (index != first) {
      // Spread over the whole tile, since a burst of stores from every SM would hold up the loads.
#pragma unroll
      for (int piece = 0; piece < kPieces; ++piece) {
        multiply_until(steps * (2 * piece + warpgroup + 1) / (2 * kPieces + 1));
        store(piece);
      }
    }
    corner = locate(tiling, index);
    multiply_until(steps - 1);
    // The first warpgroup finishes first, and rounds its sums while the second one multiplies.
    if (staggered && warpgroup == 1) ptx::barrier_sync<1, kConsumers>();
    multiply_until(steps);
    if (staggered && warpgroup == 0) ptx::barrier_arrive<1, kConsumers>();
    tile::finish_mma(sums);
    ring.release(turn - 1);
    round_to_bf16(finished, sums);
  }
  // [overlap]
  // The last tile has nothing to hide behind.
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) store(piece);
  if (ptx::elect_one()) ptx::tma_store_wait_read<0>();  // The boxes must outlive TMA's reads.
}

__global__ void __launch_bounds__(kThreads, 1)
    tma_store(const __grid_constant__ MatrixA a, const __grid_constant__ MatrixB b,
              const __grid_constant__ MatrixC c, Tiling tiling, int steps) {
  auto& shared = tile::dynamic_shared<Shared>();
  const int warp = tile::warp_index();

  if (threadIdx.x == 0) {
    tile::prefetch_maps(a, b, c);
    shared.ring.init(kConsumerWarps);
  }
  ptx::cluster_sync_relaxed();  // Both blocks' barriers exist before either signals the other's.

  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<40>();
    if (warp == kConsumerWarps && ptx::elect_one()) produce(shared.ring, a, b, tiling, steps);
  } else {
    ptx::grow_registers<232>();
    consume(shared, c, tiling, steps, warp);
  }
}

Status launch(const Arguments& args, cudaStream_t stream) {
  const auto [a, b, c, m, n, k] = args;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  tile::TensorMaps maps;
  const MatrixA a_map = maps.describe<kTileM>(a, m, k);
  const MatrixB b_map = maps.describe<kShareOfB>(b, n, k);
  const MatrixC c_map = maps.describe<tile::kStripRows>(c, m, n);
  if (!maps.status().ok()) return maps.status();
  const tile::Launch grid{.blocks = kCluster * std::min(Tiling(m, n).count(), card.sms / kCluster),
                          .cluster = kCluster,
                          .threads = kThreads,
                          .shared_bytes = sizeof(Shared),
                          .stream = stream};
  return grid(tma_store, a_map, b_map, c_map, Tiling(m, n), ceil_div(k, kTileK));
}

const Stage kStage({
    .title = "stmatrix and an overlapped TMA store",
    .parent = "14_multicast",
    .limits = kAlignedRows,
    .launch = launch,
});

}  // namespace
}  // namespace tilebook::gemm
