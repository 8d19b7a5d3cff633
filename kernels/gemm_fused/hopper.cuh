/// @file
/// What the Hopper stages of the fused GEMM have in common: the producer and the launch, both of
/// which are chapter 3's. `B` is a Build throughout.
#pragma once

#include <algorithm>

#include "kernels/gemm_fused/product.hpp"
#include "kernels/gemm_fused/settings.hpp"
#include "kernels/tile/tile.cuh"

namespace tilebook::gemm_fused {

/// The ring of a block.
template <class B, class T>
using Ring = tile::Ring<tile::OperandTiles<B::kRows, B::kCols, T>, B::kSlots, B::kCluster>;

/// The argument of a kernel.
template <class B, class T, class Finish>
struct Problem {
  tile::TmaMatrix<B::kRows, T> a;                           ///< In boxes of a tile's rows.
  tile::TmaMatrix<B::kCols / B::kCluster, T> b;             ///< In boxes of a block's share.
  tile::TmaMatrix<tile::kStripRows, T> d;                   ///< In boxes of a warp's piece.
  tile::Persistent<B::kRows, B::kCols, B::kCluster> tiles;  ///< Which block takes which.
  int steps;                                                ///< Along k, in each tile.
  Finish epilogue;                                          ///< What makes D of the sums.
};

/// One thread fills the ring, for all of the block's tiles.
template <class B, class T, class Finish>
__device__ void produce(Ring<B, T>& ring, const Problem<B, T, Finish>& p) {
  uint32_t turn = 0;
  for (int round = 0; p.tiles.has(round); ++round) {
    const auto [row, col] = p.tiles.corner(round);
    for (int step = 0; step < p.steps; ++step, ++turn) {
      // Every other tile runs through k backwards, and so starts on the part that is still in L2.
      const int k0 = (round % 2 == 0 ? step : p.steps - 1 - step) * tile::kTileWidth;
      auto& slot = ring.claim(turn);
      tile::start_load(slot.a, p.a, {row, k0}, ring.full(turn));
      tile::start_multicast<B::kCluster>(slot.b, p.b, {col, k0}, ring.full(turn));
    }
  }
  ring.drain(turn);
}

/// Queues `kernel` in as many blocks as the card holds. `grid` says all else about them.
template <class B, class T, class Finish>
Status launch_persistent(void (*kernel)(Problem<B, T, Finish>), tile::Launch grid,
                         const Product<T>& product, const Finish& epilogue,
                         const Settings& settings) {
  const auto [a, b, d, m, n, k] = product;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  const int band = std::min(settings.band, ceil_div(m, B::kRows));
  tile::TensorMaps maps;
  const Problem<B, T, Finish> problem{maps.describe<B::kRows>(a, m, k, settings.a),
                                      maps.describe<B::kCols / B::kCluster>(b, n, k, settings.b),
                                      maps.describe<tile::kStripRows>(d, m, n),
                                      {{m, n}, ceil_div(band, B::kCluster)},
                                      ceil_div(k, tile::kTileWidth),
                                      epilogue};
  if (!maps.status().ok()) return maps.status();
  grid.blocks = problem.tiles.blocks(card.sms * B::kBlocksPerSm);
  grid.cluster = B::kCluster;
  return grid(kernel, problem);
}

}  // namespace tilebook::gemm_fused
