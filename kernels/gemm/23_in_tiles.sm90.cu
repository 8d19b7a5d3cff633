// Held back by: its length. Stage 15 takes 200 lines, most of them about addresses.
// The change: the same ring, clusters and TMA stores, in the words of chapter 4's tile library.
// Should move: lines of code, down to a third; the time, hardly, though it stores at once.

#include "kernels/gemm/stage.hpp"
#include "kernels/tile/tile.cuh"

namespace tilebook::gemm {
namespace {

// [kernel]
constexpr int kConsumerWarps = 8;  // Two warpgroups, each with 64 rows of a tile of 128 x 256.
constexpr int kThreads = 3 * kWarpgroupSize;

struct Shared {
  tile::Ring<tile::OperandTiles<128, 256>, /*kSlots=*/4, /*kBlocks=*/2> ring;
  tile::WarpStores<2>::Boxes boxes[kConsumerWarps];
};

__global__ void __launch_bounds__(kThreads, 1)
    in_tiles(const __grid_constant__ tile::TmaMatrix<128> a,
             const __grid_constant__ tile::TmaMatrix<128> b,
             const __grid_constant__ tile::TmaMatrix<16> c, tile::Persistent<128, 256, 2> tiles,
             int k) {
  auto& [ring, boxes] = tile::dynamic_shared<Shared>();
  const int warp = tile::warp_index();
  if (threadIdx.x == 0) ring.init(kConsumerWarps);
  tile::Cluster<2>::sync();  // Both blocks' barriers exist before either signals the other's.
  uint32_t turn = 0;
  if (warp < kConsumerWarps) {
    ptx::grow_registers<232>();
    tile::WarpStores<2> stores(c, boxes[warp]);
    tile::WarpgroupTile<64, 256> sums;
    for (int round = 0; tiles.has(round); ++round) {
      for (int k0 = 0; k0 < k; k0 += 64, ++turn) {
        const auto& slot = ring.receive(turn);
        tile::mma(sums, tile::band<64>(slot.a, warp / 4 * 64), slot.b, /*accumulate=*/k0 > 0);
        ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
        if (k0 > 0) ring.release(turn - 1);
      }
      const auto [row, col] = tiles.corner(round);
      tile::finish_mma(sums);
      ring.release(turn - 1);
      stores.start_all({row + warp / 4 * 64, col}, sums);
    }
    stores.finish();
  } else {
    ptx::shrink_registers<40>();
    const bool produces = warp == kConsumerWarps && ptx::elect_one();
    for (int round = 0; produces && tiles.has(round); ++round) {
      const auto [row, col] = tiles.corner(round);
      for (int k0 = 0; k0 < k; k0 += 64, ++turn) {
        auto& slot = ring.claim(turn);
        tile::start_load(slot.a, a, {row, k0}, ring.full(turn));
        tile::start_multicast<2>(slot.b, b, {col, k0}, ring.full(turn));
      }
    }
    if (produces) ring.drain(turn);  // No block leaves while its peer may still signal it.
  }
}
// [kernel]

Status launch(const Arguments& args, cudaStream_t stream) {
  const auto [a, b, c, m, n, k] = args;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  tile::TensorMaps maps;
  const auto a_map = maps.describe<128>(a, m, k);
  const auto b_map = maps.describe<128>(b, n, k);
  const auto c_map = maps.describe<16>(c, m, n);
  if (!maps.status().ok()) return maps.status();
  const tile::Persistent<128, 256, 2> tiles{{m, n}, /*band=*/8};
  const tile::Launch grid{tiles.blocks(card.sms), /*cluster=*/2, kThreads, sizeof(Shared), stream};
  return grid(in_tiles, a_map, b_map, c_map, tiles, k);
}

const Stage kStage({.title = "In the tile library",
                    .parent = "15_tma_store",
                    .limits = kAlignedRows,
                    .launch = launch});

}  // namespace
}  // namespace tilebook::gemm
