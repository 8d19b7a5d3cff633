/// @file
/// The main loop of every narrow product for Hopper: chapter 3's fifteenth stage. It moves bytes,
/// 128 from each row of B in a step.
///
/// What they mean is known only to `Sums`, a warpgroup's part of C. That has
/// - `Product` (see plain.cuh), and `Slot`, which is like DenseSlot;
/// - a constructor from the product, its corner and the Walk;
/// - `add(slot, step)`, and `kInFlight`: 1 if the products are still running after that, or else 0;
/// - `results()`, which gives a Tile;
/// - `kLeavesRoom`, if the registers have room for the tile before, rounded.
///
/// One that must choose when to receive and release the slots is made from the product alone, and
/// has `add_all(shared, turn, steps)` in place of `add()` and the constants. Its `Scales`, unless
/// void, come with each slot: a warp calls their `start_load(product, corner, step)`.
#pragma once

#include "kernels/bands.hpp"
#include "kernels/card.hpp"
#include "kernels/narrow/plain.cuh"
#include "kernels/ptx/counted_copies.cuh"
#include "kernels/ptx/narrow.cuh"
#include "kernels/tile/tile.cuh"

namespace tilebook::narrow::hopper {

inline constexpr int kRows = 128;   ///< Those of a block's part of C.
inline constexpr int kCols = 256;   ///< Likewise.
inline constexpr int kCluster = 2;  ///< The blocks that share each tile of B.
inline constexpr int kSlots = 4;    ///< Those of the ring.
inline constexpr int kBand = 8;     ///< As in Tiling::grouped(), unless `tune` finds a better one.
inline constexpr int kConsumerWarps = kRows / tile::kStripRows;  ///< Two warpgroups.
inline constexpr int kThreads = 3 * kWarpgroupSize;              ///< The third has the producer.

/// A warpgroup's part of C.
using Tile = tile::WarpgroupTile<tile::kWarpgroupRows, kCols>;

/// The first row of this thread's warpgroup, in a block's part. The whole warp must call it.
__device__ inline int top_of_warpgroup() { return tile::warp_index() / 4 * Tile::kRows; }

/// The order of a tile's steps. Every other tile runs through k backwards, and so starts on the
/// part that is still in L2.
struct Walk {
  int steps;       ///< How many there are.
  bool backwards;  ///< See above.

  /// Where along k that `step` lies, counted in steps.
  __device__ int operator[](int step) const { return backwards ? steps - 1 - step : step; }
};

/// What a step multiplies, if both matrices are dense and TMA knows their elements as `kType`.
template <CUtensorMapDataType kType, int kBytes>
struct DenseSlot : tile::OperandTiles<kRows, kCols> {
  static constexpr tile::Boxing kBoxingOfB{kType, kBytes};  ///< How TMA reads B,
  static constexpr tile::Boxing kBoxingOfA = kBoxingOfB;    ///< and A.

  /// Starts to load all that the slot has of A.
  __device__ void load_a(const auto& /*product*/, const CUtensorMap& map, int row, int step,
                         ptx::Mbarrier& full) {
    ptx::tma_load(&a, map, row, step * (128 / kBytes), full);
  }
};

/// The descriptor of a shared tile's rows from `top`. Each 2 more are 32 bytes further along k.
template <class Shared>
__device__ uint64_t describe(const Shared& operand, int top) {
  return tile::describe(tile::band<8>(operand, top)) | tile::kSwizzle128;
}

// [step]
/// Starts a group of four products, each `wgmma(a, b, accumulate)` of 32 bytes.
template <class Wgmma>
__device__ void start_products(uint64_t a, uint64_t b, bool accumulate, Wgmma wgmma) {
  ptx::wgmma_fence();
#pragma unroll
  for (int i = 0; i < 4; ++i) wgmma(a + 2 * i, b + 2 * i, accumulate || i > 0);
  ptx::wgmma_commit();
}
// [step]

/// The parameter of the kernel.
template <class Sums>
struct Call {
  CUtensorMap a;                                   ///< In boxes of a tile's rows.
  tile::TmaMatrix<kCols / kCluster> b;             ///< In boxes of a block's share.
  tile::TmaMatrix<tile::kStripRows> c;             ///< In boxes of a warp's piece, if it is bf16.
  tile::Persistent<kRows, kCols, kCluster> tiles;  ///< Which block takes which.
  int steps;                                       ///< Along k, in each tile.
  Sums::Product p;                                 ///< The same and the rest.

  /// Whether C goes through TMA. In fp32, a warp's own stores already fill whole sectors.
  static constexpr bool kRounds = std::is_same_v<decltype(Sums::Product::c), bf16*>;
};

/// A block's shared memory.
template <class Sums>
struct Shared {
  tile::Ring<typename Sums::Slot, kSlots, kCluster> ring;  ///< The operands.
  tile::WarpStores<2>::Boxes boxes[kConsumerWarps];        ///< The results.
};

/// Whether each slot comes with scales.
template <class Sums>
concept HasScales = std::is_class_v<typename Sums::Scales>;

/// The same, with scales. They fit only because they start in the padding at the ring's end.
template <HasScales Sums>
struct Shared<Sums> {
  tile::WarpStores<2>::Boxes boxes[kConsumerWarps];  ///< The results.
  /// The operands.
  [[no_unique_address]] tile::Ring<typename Sums::Slot, kSlots, kCluster> ring;
  Sums::Scales scales[kSlots];  ///< Those of each slot.
};

/// One thread fills the ring, for all of the block's tiles.
template <class Sums>
__device__ void produce(Shared<Sums>& shared, const Call<Sums>& call) {
  constexpr int kDepth = 128 / Sums::Slot::kBoxingOfB.element_bytes;
  auto& ring = shared.ring;
  uint32_t turn = 0;
  for (int round = 0; call.tiles.has(round); ++round) {
    const auto [row, col] = call.tiles.corner(round);
    const Walk walk{call.steps, round % 2 != 0};
    for (int step = 0; step < call.steps; ++step, ++turn) {
      auto& slot = ring.claim(turn);
      slot.load_a(call.p, call.a, row, walk[step], ring.full(turn));
      tile::start_multicast<kCluster>(slot.b, call.b, {col, walk[step] * kDepth}, ring.full(turn));
    }
  }
  ring.drain(turn);
}

/// A warp keeps step with that thread, and brings each slot's scales.
template <HasScales Sums>
__device__ void fetch_scales(Shared<Sums>& shared, const Call<Sums>& call) {
  uint32_t turn = 0;
  for (int round = 0; call.tiles.has(round); ++round) {
    const tile::Corner corner = call.tiles.corner(round);
    const Walk walk{call.steps, round % 2 != 0};
    for (int step = 0; step < call.steps; ++step, ++turn) {
      shared.ring.await_free(turn);
      shared.scales[turn % kSlots].start_load(call.p, corner, walk[step]);
      ptx::arrive_after_cp_async(shared.ring.full(turn));
    }
  }
  shared.ring.drain(turn);  // The warp outlives its copies.
}

/// A warp multiplies and stores its rows of each tile.
template <class Sums>
__device__ void consume(Shared<Sums>& shared, const Call<Sums>& call, int warp) {
  constexpr bool kDefers = Sums::kLeavesRoom;  // A tile is stored while the next is multiplied.
  constexpr int kPieces = kCols / tile::kTileWidth;
  auto& ring = shared.ring;
  const int warpgroup = warp / 4;
  tile::WarpStores<2> stores(call.c, shared.boxes[warp]);
  tile::WarpgroupTile<Tile::kRows, kCols, bf16> finished;
  tile::Corner place{};  // Where that belongs.
  uint32_t turn = 0;
  // [consume]
  for (int round = 0; call.tiles.has(round); ++round) {
    const tile::Corner corner = call.tiles.corner(round) + tile::Corner{warpgroup * Tile::kRows, 0};
    Sums sums(call.p, corner, {call.steps, round % 2 != 0});
    int step = 0;
    const auto multiply_until = [&](int end) {
      for (; step < end; ++step, ++turn) {
        sums.add(ring.receive(turn), step);
        if constexpr (Sums::kInFlight == 1) ptx::wgmma_wait<1>();  // The step before has ended.
        if (step >= Sums::kInFlight) ring.release(turn - Sums::kInFlight);
      }
    };
    if (kDefers && round > 0) {
#pragma unroll
      for (int i = 0; i < kPieces; ++i) {  // Spread out, since a burst would hold up the loads.
        multiply_until(call.steps * (2 * i + warpgroup + 1) / (2 * kPieces + 1));
        stores.start(place + tile::Corner{Tile::top_of(0), i * tile::kTileWidth},
                     tile::piece<tile::kTileWidth>(finished, 0, i * tile::kTileWidth));
      }
    }
    multiply_until(call.steps);
    if constexpr (Sums::kInFlight == 1) {
      ptx::wgmma_wait<0>();
      ring.release(turn - 1);
    }
    if constexpr (kDefers) {
      finished = tile::convert<bf16>(sums.results());
      place = corner;
    } else if constexpr (Call<Sums>::kRounds) {
      stores.start_all(corner, sums.results());
    } else {
      tile::store(output_of(call.p), corner, sums.results());
    }
  }
  // [consume]
  if constexpr (kDefers) stores.start_all(place, finished);  // It has nothing to hide behind.
  stores.finish();
}

/// Whether `Sums` take all of a tile's steps at once.
template <class Sums>
concept AddsAll = requires(Sums sums, Shared<Sums>& shared) { sums.add_all(shared, 0U, 0); };

/// A warp multiplies and stores its rows of each tile, with those.
template <AddsAll Sums>
__device__ void consume(Shared<Sums>& shared, const Call<Sums>& call, int warp) {
  tile::WarpStores<2> stores(call.c, shared.boxes[warp]);
  uint32_t turn = 0;
  for (int round = 0; call.tiles.has(round); ++round, turn += call.steps) {
    const tile::Corner corner = call.tiles.corner(round) + tile::Corner{warp / 4 * Tile::kRows, 0};
    Sums sums(call.p);
    sums.add_all(shared, turn, call.steps);
    stores.start_all(corner, sums.results());
  }
  stores.finish();
}

/// A block for each SM.
template <class Sums>
__global__ void __launch_bounds__(kThreads, 1) product(const __grid_constant__ Call<Sums> call) {
  auto& shared = tile::dynamic_shared<Shared<Sums>>();
  const int warp = tile::warp_index();
  if (threadIdx.x == 0) {
    ptx::prefetch_tensor_map(call.a);
    tile::prefetch_maps(call.b);
    shared.ring.init(kConsumerWarps, /*producers=*/HasScales<Sums> ? 1 + kWarpSize : 1);
  }
  tile::Cluster<kCluster>::sync();  // The barriers exist before anyone signals them.
  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<40>();
    if (warp == kConsumerWarps && ptx::elect_one()) produce(shared, call);
    if constexpr (HasScales<Sums>) {
      if (warp == kConsumerWarps + 1) fetch_scales(shared, call);
    }
  } else {
    ptx::grow_registers<232>();
    consume(shared, call, warp);
  }
}

/// Queues it, for aligned rows. Tiles are dealt in bands of `band` clusters.
template <class Sums, class Arguments>
static Status launch(const Arguments& args, cudaStream_t stream, int band = kBand) {
  constexpr tile::Boxing kOfA = Sums::Slot::kBoxingOfA;
  constexpr tile::Boxing kOfB = Sums::Slot::kBoxingOfB;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  tile::TensorMaps maps;
  const int stored_of_a = args.k / (kOfB.row_bytes / kOfA.row_bytes);
  Call<Sums> call{
      .a = maps.describe(args.a, args.m, stored_of_a, kRows, kOfA),
      .b = {maps.describe(args.b, args.n, args.k, kCols / kCluster, kOfB), ptx::Eviction::kNormal},
      .c = {{}, ptx::Eviction::kNormal},
      .tiles = {{args.m, args.n}, band},
      .steps = ceil_div(args.k, kOfB.row_bytes / kOfB.element_bytes),
      .p = {args}};
  if constexpr (Call<Sums>::kRounds)
    call.c = maps.describe<tile::kStripRows>(args.c, args.m, args.n);
  if (!maps.status().ok()) return maps.status();
  const tile::Launch grid{call.tiles.blocks(card.sms), kCluster, kThreads, sizeof(Shared<Sums>),
                          stream};
  return grid(product<Sums>, call);
}

/// What `tilebook tune` tries of a stage whose launch is `kLaunch(args, stream, band)`.
template <class Stage, auto kLaunch>
std::vector<typename Stage::Configuration> bands() {
  return bands_of<Stage, kLaunch>({2, 4, 8, 16});
}

}  // namespace tilebook::narrow::hopper
