// Held back by: the last wave. 8192 x 8192 makes 1024 tiles for 66 clusters, so half of them stand
//   idle while the others work on a sixteenth.
// The change: the right-hand part of C is cut into narrower tiles, as many as even out the work.
// Should move: the cycles that the busiest SM takes.

#include <algorithm>

#include "kernels/gemm/stage.hpp"
#include "kernels/tile/tile.cuh"

namespace tilebook::gemm {
namespace {

constexpr int kTileM = 128;
constexpr int kWide = 256;
constexpr int kTileK = tile::kTileWidth;
constexpr int kSlots = 4;
constexpr int kCluster = 2;
constexpr int kBand = 8;  // In cluster tiles.
constexpr int kBoxes = 2;
constexpr int kConsumerWarps = kTileM / tile::kStripRows;
constexpr int kConsumers = kConsumerWarps * kWarpSize;
constexpr int kThreads = kConsumers + kWarpgroupSize;

static_assert(kTileM == 2 * tile::kWarpgroupRows, "the block tile must be two warpgroup tiles");

using Ring = tile::Ring<tile::OperandTiles<kTileM, kWide>, kSlots, kCluster>;

struct Shared {
  Ring ring;
  tile::WarpStores<kBoxes>::Boxes boxes[kConsumerWarps];
};

// [region]
// The columns of C that are cut into tiles of one width. Tiles are numbered on from region to
// region, and dealt out to the clusters in turn.
template <int kTileN>
struct Region {
  tile::TmaMatrix<kTileN / kCluster> b;
  tile::Tiling<kCluster * kTileM, kTileN> tiling;
  int left;   // Its first column.
  int begin;  // The number of its first tile.

  [[nodiscard]] __host__ __device__ int end() const { return begin + tiling.count(); }

  [[nodiscard]] __device__ tile::Corner locate(int number) const {
    const tile::Corner corner = tiling.grouped(number - begin, kBand);
    return {corner.row + ptx::cluster_rank() * kTileM, left + corner.col};
  }
};
// [region]

// What all regions have in common.
struct Problem {
  tile::TmaMatrix<kTileM> a;
  tile::TmaMatrix<tile::kStripRows> c;
  tile::Output plain_c;  // For the columns of a tile that fill no whole box.
  int steps;
};

// How far a producer or a consumer has come.
struct Progress {
  int number = blockIdx.x / kCluster;  // Of its tile.
  uint32_t turn = 0;
};

template <int kTileN>
__device__ void produce(Ring& ring, const Problem& problem, const Region<kTileN>& region,
                        Progress& at) {
  for (; at.number < region.end(); at.number += gridDim.x / kCluster) {
    const tile::Corner corner = region.locate(at.number);
    const bool backwards = at.number / (gridDim.x / kCluster) % 2 != 0;
    for (int step = 0; step < problem.steps; ++step, ++at.turn) {
      const int k0 = (backwards ? problem.steps - 1 - step : step) * kTileK;
      auto& slot = ring.claim(at.turn, sizeof(tile::OperandTiles<kTileM, kTileN>));
      tile::start_load(slot.a, problem.a, {corner.row, k0}, ring.full(at.turn));
      tile::start_multicast<kCluster>(tile::band<kTileN>(slot.b, 0), region.b, {corner.col, k0},
                                      ring.full(at.turn));
    }
  }
}

template <int kTileN>
__device__ void consume(Ring& ring, const Problem& problem, const Region<kTileN>& region,
                        Progress& at, tile::WarpStores<kBoxes>& stores, int warp) {
  const int warpgroup = warp / 4;
  const int y = warpgroup * tile::kWarpgroupRows;
  const int steps = problem.steps;
  tile::WarpgroupTile<tile::kWarpgroupRows, kTileN> sums;
  int step = 0;
  const auto multiply_until = [&](int end) {
#pragma unroll 2
    for (; step < end; ++step, ++at.turn) {
      const auto& slot = ring.receive(at.turn);
      tile::mma(sums, tile::band<tile::kWarpgroupRows>(slot.a, y), tile::band<kTileN>(slot.b, 0),
                /*accumulate=*/step > 0);
      ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
      if (step > 0) ring.release(at.turn - 1);
    }
  };

  tile::WarpgroupTile<tile::kWarpgroupRows, kTileN, bf16> finished;  // The previous tile.
  tile::Corner corner{};                                             // Where it belongs.
  constexpr int kPieces = kTileN / tile::kTileWidth;
  const auto store = [&](int piece) {
    const int x = piece * tile::kTileWidth;
    stores.start(corner + tile::Corner{warp * tile::kStripRows, x},
                 tile::piece<tile::kTileWidth>(finished, 0, x));
    if (piece == kPieces - 1)
      tile::store_remainder(problem.plain_c, {corner.row + y, corner.col}, finished);
  };

  const int first = at.number;
  if (first >= region.end()) return;
  // With fewer steps, the first warpgroup could get a whole tile ahead and arrive twice.
  const bool staggered = steps > kSlots;
  for (; at.number < region.end(); at.number += gridDim.x / kCluster, step = 0) {
    if (at.number != first) {
#pragma unroll
      for (int piece = 0; piece < kPieces; ++piece) {
        multiply_until(steps * (2 * piece + warpgroup + 1) / (2 * kPieces + 1));
        store(piece);
      }
    }
    corner = region.locate(at.number);
    multiply_until(steps - 1);
    // The first warpgroup finishes first, and rounds its sums while the second one multiplies.
    if (staggered && warpgroup == 1) ptx::barrier_sync<1, kConsumers>();
    multiply_until(steps);
    if (staggered && warpgroup == 0) ptx::barrier_arrive<1, kConsumers>();
    tile::finish_mma(sums);
    ring.release(at.turn - 1);
    finished = tile::convert<bf16>(sums);
  }
  // The last tile has nothing to hide behind.
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) store(piece);
}

template <int kNarrow>
__global__ void __launch_bounds__(kThreads, 1)
    tile_widths(const __grid_constant__ Problem problem, const __grid_constant__ Region<kWide> wide,
                const __grid_constant__ Region<kNarrow> narrow) {
  auto& [ring, boxes] = tile::dynamic_shared<Shared>();
  const int warp = tile::warp_index();

  if (threadIdx.x == 0) {
    tile::prefetch_maps(problem.a, wide.b, narrow.b, problem.c);
    ring.init(kConsumerWarps);
  }
  ptx::cluster_sync_relaxed();  // Both blocks' barriers exist before either signals the other's.

  Progress at;
  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<40>();
    if (warp == kConsumerWarps && ptx::elect_one()) {
      produce(ring, problem, wide, at);
      produce(ring, problem, narrow, at);
      ring.drain(at.turn);  // No block leaves while its peer may still signal its barriers.
    }
  } else {
    ptx::grow_registers<232>();
    tile::WarpStores<kBoxes> stores(problem.c, boxes[warp]);
    consume(ring, problem, wide, at, stores, warp);
    consume(ring, problem, narrow, at, stores, warp);
    stores.finish();
  }
}

// [choice]
struct Cut {
  int wide_columns;  // The rest goes into narrow tiles.
  int64_t duration;  // In columns that the busiest cluster works through.
};

Cut best_cut(int m, int n, int narrow, int clusters) {
  constexpr int kOverhead = 4;  // What starting a tile costs.
  const int down = ceil_div(m, kCluster * kTileM);
  const auto cut_at = [&](int columns) {
    // Cluster 0 has the most tiles, and also the most wide ones.
    const int wide_tiles = down * ceil_div(columns, kWide);
    const int64_t waves = ceil_div(wide_tiles + down * ceil_div(n - columns, narrow), clusters);
    const int64_t wide_waves = ceil_div(wide_tiles, clusters);
    return Cut{columns, waves * (narrow + kOverhead) + wide_waves * (kWide - narrow)};
  };
  Cut best = cut_at(n);
  const int most = (n - 1) / kWide;
  for (int across = most; across >= std::max(most - 2 * clusters, 0); --across) {
    if (const Cut cut = cut_at(across * kWide); cut.duration < best.duration) best = cut;
  }
  return best;
}
// [choice]

template <int kNarrow>
Status launch_cut(const Arguments& args, int columns, int clusters, cudaStream_t stream) {
  const auto [a, b, c, m, n, k] = args;
  tile::TensorMaps maps;
  const Problem problem{maps.describe<kTileM>(a, m, k),
                        maps.describe<tile::kStripRows>(c, m, n),
                        {c, m, n},
                        ceil_div(k, kTileK)};
  const Region<kWide> wide{maps.describe<kWide / kCluster>(b, n, k), {m, columns}, 0, 0};
  const Region<kNarrow> narrow{
      maps.describe<kNarrow / kCluster>(b, n, k), {m, n - columns}, columns, wide.end()};
  if (!maps.status().ok()) return maps.status();
  const tile::Launch grid{.blocks = kCluster * std::min(narrow.end(), clusters),
                          .cluster = kCluster,
                          .threads = kThreads,
                          .shared_bytes = sizeof(Shared),
                          .stream = stream};
  return grid(tile_widths<kNarrow>, problem, wide, narrow);
}

// 240 trims finely, and 208 much. Narrower tiles than that no longer keep the tensor cores busy.
Status launch(const Arguments& args, cudaStream_t stream) {
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  const int clusters = card.sms / kCluster;
  const Cut fine = best_cut(args.m, args.n, 240, clusters);
  const Cut coarse = best_cut(args.m, args.n, 208, clusters);
  if (fine.duration <= coarse.duration)
    return launch_cut<240>(args, fine.wide_columns, clusters, stream);
  return launch_cut<208>(args, coarse.wide_columns, clusters, stream);
}

// Cuts `shift` wide tiles to the right of the estimate, as far as C reaches.
template <int kNarrow>
Stage::Configuration configuration(int shift) {
  const auto launch_shifted = [shift](const Arguments& args, cudaStream_t stream) -> Status {
    Card card;
    if (const cudaError_t error = query(card); error != cudaSuccess) return error;
    const int clusters = card.sms / kCluster;
    const int across = ceil_div(best_cut(args.m, args.n, kNarrow, clusters).wide_columns, kWide);
    const int columns = std::clamp((across + shift) * kWide, 0, args.n);
    return launch_cut<kNarrow>(args, columns, clusters, stream);
  };
  return {"narrow=" + std::to_string(kNarrow) + ",shift=" + std::to_string(shift), launch_shifted};
}

std::vector<Stage::Configuration> configurations() {
  std::vector<Stage::Configuration> all;
  for (int shift = -2; shift <= 2; ++shift)
    all.insert(all.end(), {configuration<240>(shift), configuration<208>(shift)});
  return all;
}

const Stage kStage({
    .title = "Two tile widths, to fill the last wave",
    .parent = "15_tma_store",
    .limits = kAlignedRows,
    .launch = launch,
    .configurations = configurations,
});

}  // namespace
}  // namespace tilebook::gemm
