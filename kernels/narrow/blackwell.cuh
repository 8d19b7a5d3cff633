/// @file
/// The main loop of every narrow product on Blackwell: chapter 3's persistent pipeline, with a warp
/// that loads, one that multiplies and four that store. To it, A and B are rows of bytes.
///
/// All that depends on a type is in a *recipe*, which is an argument of the kernel and has:
/// - `kBlocks`, 1 or 2, and `kTileN`: the SMs that share a product, and its width;
/// - `Sums`, a tile::TmemRing or the like, which takes a turn for each tile, or if the recipe
///   `kPromotes` for each step;
/// - `Scales`, the `kScaleBytes` that come with each step, and if there are any `load()` for them;
/// - `multiply()`, which starts the products of a Step;
/// - `finish()`, with which a warp of the epilogue takes a tile from the sums to C.
#pragma once

#include "kernels/card.hpp"
#include "kernels/narrow/blackwell_pieces.cuh"
#include "kernels/ptx/tcgen05_narrow.cuh"

namespace tilebook::narrow::blackwell {

/// The rows of a block's tile.
inline constexpr int kTileM = tile::kTmemRows;
/// The bytes of each row of A and B in one step.
inline constexpr int kStepBytes = tile::kTileWidth * sizeof(bf16);
/// The instructions in a step, which take 32 of those each.
inline constexpr int kSlices = kStepBytes / 32;

/// The warp that loads. Those before it are the epilogue's.
inline constexpr int kLoadWarp = tile::kTmemWarps;
/// The warp that multiplies.
inline constexpr int kMmaWarp = kLoadWarp + 1;
/// The threads in a block.
inline constexpr int kThreads = (kMmaWarp + 1) * kWarpSize;

/// The bit that tcgen05 wants set in every descriptor of shared memory.
inline constexpr uint64_t kDescriptorVersion = uint64_t{1} << 46;

/// The fields of an instruction descriptor that give m and n. Every kind has them in one place.
template <class Recipe>
inline constexpr uint32_t kExtents = Recipe::kTileN / 8 << 17 | Recipe::kBlocks * kTileM / 16 << 24;

/// The operands of one step.
struct Step {
  uint32_t sums;    ///< Their address.
  uint64_t a;       ///< The descriptor of the tile of A.
  uint64_t b;       ///< That of B.
  bool accumulate;  ///< Whether the sums hold anything yet.

  /// Those of its instruction number `index`.
  [[nodiscard]] __device__ Step slice(int index) const {
    const int chunks = index * tile::kChunksPerRow / kSlices;
    return {sums, a + chunks, b + chunks, accumulate || index > 0};
  }
};

/// The descriptor of a tile, whatever its bytes stand for.
template <int kRows>
__device__ uint64_t describe(const tile::SharedTile<kRows>& bytes) {
  constexpr uint64_t kSwizzle = uint64_t{2} << 61;
  return tile::describe(tile::view(bytes)) | kDescriptorVersion | kSwizzle;
}

/// Starts to load a box, whose bytes count in the block that starts the products.
template <int kBlocks>
__device__ void start_load(void* to, const CUtensorMap& from, int row, int col,
                           ptx::Mbarrier& full) {
  if constexpr (kBlocks == 1) ptx::tma_load(to, from, row, col, full);
  if constexpr (kBlocks > 1) ptx::tma_load_for_pair(to, from, row, col, full);
}

/// A block's shared memory.
template <class Recipe>
struct Shared {
  /// The rows of B that it holds.
  static constexpr int kShareOfB = Recipe::kTileN / Recipe::kBlocks;
  /// What it fetches for each step.
  static constexpr int kSlotBytes = (kTileM + kShareOfB) * kStepBytes + Recipe::kScaleBytes;
  /// As many as fit beside the epilogue's boxes.
  static constexpr int kSlots = (192 << 10) / kSlotBytes;

  tile::Ring<tile::OperandTiles<kTileM, kShareOfB>, kSlots> ring;  ///< The codes.
  Stores::Boxes boxes[tile::kTmemWarps];                           ///< On their way to C.
  Recipe::Scales scales[kSlots];  ///< They share the barriers of the ring's slots.
  Recipe::Sums sums;              ///< The ring in tensor memory.
};

/// What the kernel is given.
template <class Recipe>
struct Problem {
  CUtensorMap a;                 ///< As if it had elements of 16 bits.
  CUtensorMap b;                 ///< Likewise.
  tile::TmaMatrix<kWarpSize> c;  ///< In boxes of a warp's rows.
  Recipe recipe;                 ///< See above.
  tile::Persistent<kTileM, Recipe::kTileN, Recipe::kBlocks> tiles;  ///< Who makes which.
  int steps;                                                        ///< Along k.
};

/// One thread of each block fills its ring.
template <class Recipe>
__device__ void load(Shared<Recipe>& shared, const Problem<Recipe>& p) {
  using Sizes = Shared<Recipe>;
  constexpr int kBlocks = Recipe::kBlocks;
  auto& ring = shared.ring;
  const int rank = tile::Cluster<kBlocks>::rank();
  uint32_t turn = 0;
  for (int round = 0; p.tiles.has(round); ++round) {
    const tile::Corner at = p.tiles.corner(round);
    // [load]
    for (int step = 0; step < p.steps; ++step, ++turn) {
      // Only the leader waits for a slot to fill, so its barrier counts the bytes of both blocks.
      auto& slot =
          rank == 0 ? ring.claim(turn, kBlocks * Sizes::kSlotBytes) : ring.await_free(turn);
      const int k0 = step * tile::kTileWidth;
      start_load<kBlocks>(&slot.a, p.a, at.row, k0, ring.full(turn));
      start_load<kBlocks>(&slot.b, p.b, at.col + rank * Sizes::kShareOfB, k0, ring.full(turn));
      if constexpr (Recipe::kScaleBytes > 0)
        p.recipe.load(shared.scales[turn % Sizes::kSlots], at, step, ring.full(turn));
    }
    // [load]
  }
}

/// One thread of the leader starts all products.
template <class Recipe>
__device__ void multiply(Shared<Recipe>& shared, const Problem<Recipe>& p) {
  const int run = Recipe::kPromotes ? 1 : p.steps;  // The steps that add into the same sums.
  uint32_t turn = 0;
  uint32_t turn_of_sums = 0;
  for (int round = 0; p.tiles.has(round); ++round) {
    // [multiply]
    for (int first = 0; first < p.steps; first += run, ++turn_of_sums) {
      const auto sums = shared.sums.claim(turn_of_sums);
      for (int step = 0; step < run; ++step, ++turn) {
        const auto& slot = shared.ring.receive(turn);
        ptx::tcgen05_fence_after_sync();  // The products come after both of those waits.
        p.recipe.multiply({sums.address, describe(slot.a), describe(slot.b), step > 0},
                          shared.scales[turn % Shared<Recipe>::kSlots], shared.sums);
        ptx::tcgen05_commit<Recipe::kBlocks>(shared.ring.empty(turn));
      }
      shared.sums.commit(turn_of_sums);
    }
    // [multiply]
  }
}

/// Each warp of the epilogue stores its 32 rows of every tile.
template <class Recipe>
__device__ void store(Shared<Recipe>& shared, const Problem<Recipe>& p, int warp) {
  Stores stores(p.c, shared.boxes[warp]);
  for (int round = 0; p.tiles.has(round); ++round) {
    const tile::Corner at = p.tiles.corner(round) + tile::Corner{warp * kWarpSize, 0};
    p.recipe.finish(shared.sums, round, stores, at);
  }
  Stores::finish();
}

/// Gives each warp its role, and holds the tensor memory of `sums` while they play them. The
/// block's first thread has just initialised all barriers. `other` is for any warp after kMmaWarp.
template <int kBlocks>
__device__ void play_roles(auto& sums, auto loader, auto multiplier, auto epilogue, auto other) {
  using Cluster = tile::Cluster<kBlocks>;
  const int warp = tile::warp_index();
  if (kBlocks > 1 && threadIdx.x == 0) ptx::fence_mbarrier_init();
  Cluster::sync();  // The blocks and their barriers exist before they are used.

  if (warp > kMmaWarp) {
    other();
  } else if (warp == kLoadWarp) {
    if (ptx::elect_one()) loader();
  } else if (warp == kMmaWarp) {
    sums.allocate();
    __syncwarp();  // Whichever lane is elected sees the address.
    ptx::barrier_arrive<1, kWarpgroupSize + kWarpSize>();
    if (Cluster::rank() == 0 && ptx::elect_one()) multiplier();
  } else {
    ptx::barrier_sync<1, kWarpgroupSize + kWarpSize>();  // The address is in shared memory.
    epilogue(warp);
  }
  __syncwarp();  // The idle lanes wait here, where waiting is free.
  // Every warp has loaded its last sums, and neither block uses the other any more.
  if constexpr (kBlocks == 1) __syncthreads();
  if constexpr (kBlocks > 1) ptx::cluster_sync();
  if (warp == kMmaWarp) sums.free();
}

/// The kernel.
template <class Recipe>
__global__ void __launch_bounds__(kThreads, 1) product(const __grid_constant__ Problem<Recipe> p) {
  auto& shared = tile::dynamic_shared<Shared<Recipe>>();
  if (threadIdx.x == 0) {
    shared.sums.init();
    shared.ring.init(/*consumer_warps=*/1);
  }
  play_roles<Recipe::kBlocks>(
      shared.sums, [&] { load(shared, p); }, [&] { multiply(shared, p); },
      [&](int warp) { store(shared, p, warp); }, /*other=*/[] {});
}

/// Queues it.
/// @param args has `a`, `b`, `c`, `m` and `n`. All rows are aligned to 16 bytes.
/// @param row_bytes those of A, and of B.
template <class Recipe>
Status launch(const Recipe& recipe, const auto& args, int row_bytes, cudaStream_t stream) {
  constexpr int kBand = 8;  // As in chapter 3.
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  tile::TensorMaps maps;
  const int cols = row_bytes / static_cast<int>(sizeof(bf16));
  const Problem<Recipe> problem{maps.describe(args.a, args.m, cols, kTileM),
                                maps.describe(args.b, args.n, cols, Shared<Recipe>::kShareOfB),
                                maps.describe<kWarpSize>(args.c, args.m, args.n),
                                recipe,
                                {{args.m, args.n}, kBand},
                                ceil_div(row_bytes, kStepBytes)};
  if (!maps.status().ok()) return maps.status();
  const tile::Launch grid{.blocks = problem.tiles.blocks(card.sms),
                          .cluster = Recipe::kBlocks,
                          .threads = kThreads,
                          .shared_bytes = sizeof(Shared<Recipe>),
                          .stream = stream};
  return grid(product<Recipe>, problem);
}

}  // namespace tilebook::narrow::blackwell
