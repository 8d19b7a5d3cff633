/// @file
/// A persistent grouped product on Blackwell: chapter 5's pipeline and its recipes, with tiles that
/// come from a scheduler, and an epilogue of this chapter's (sm_100f).
#pragma once

#include "kernels/moe/queue.cuh"
#include "kernels/moe/writer.cuh"
#include "kernels/narrow/blackwell_scaled.cuh"

namespace tilebook::moe::blackwell {

using narrow::blackwell::kMmaWarp;
using narrow::blackwell::kPieceWidth;
using narrow::blackwell::kStepBytes;

inline constexpr int kScheduleWarp = kMmaWarp + 1;                ///< After those of chapter 5.
inline constexpr int kThreads = (kScheduleWarp + 1) * kWarpSize;  ///< Those of a block.

/// The recipe for bf16 on `kSms` SMs.
template <int kSms>
struct Unscaled {
  static constexpr int kBlocks = kSms;                       ///< That share a product.
  using Sums = narrow::blackwell::OverlappingSums<kBlocks>;  ///< As with scales, for one epilogue.
  static constexpr int kTileN = Sums::kCols;                 ///< The width of a tile.
  static constexpr int kScaleBytes = 0;                      ///< It has none.

  /// Nothing.
  struct Scales {};

  /// Starts the products of a step.
  __device__ static void multiply(const narrow::blackwell::Step& step, Scales /*scales*/,
                                  const Sums& /*sums*/) {
    constexpr uint32_t kBf16ToFloat = 1 << 4 | 1 << 7 | 1 << 10;
#pragma unroll
    for (int i = 0; i < narrow::blackwell::kSlices; ++i) {
      const auto [sums, a, b, accumulate] = step.slice(i);
      ptx::tcgen05_mma<kBlocks>(sums, a, b, narrow::blackwell::kExtents<Unscaled> | kBf16ToFloat,
                                accumulate);
    }
  }
};

/// A block's shared memory.
template <class Recipe>
struct Shared {
  using Sizes = narrow::blackwell::Shared<Recipe>;  ///< Its ring is as large.

  tile::Ring<tile::OperandTiles<kSlab, Sizes::kShareOfB>, Sizes::kSlots> ring;  ///< The operands.
  Recipe::Scales scales[Sizes::kSlots];          ///< They share the barriers of the ring's slots.
  Patches<kWarpSize> patches[tile::kTmemWarps];  ///< Each warp of the epilogue has its own.
  Recipe::Sums sums;                             ///< The ring in tensor memory.
  Orders<Recipe::kBlocks> orders;                ///< Its tiles.
};

/// What the kernel is given.
template <class Recipe, class Epilogue>
struct Problem {
  CUtensorMap x;      ///< As if it had elements of 16 bits.
  CUtensorMap w;      ///< Likewise.
  Recipe recipe;      ///< All that depends on their format.
  Groups groups;      ///< Whose tokens they are.
  int n;              ///< The rows of each expert's weights.
  int steps;          ///< Along `hidden`, in each tile.
  int* counter;       ///< As in Crew.
  Epilogue epilogue;  ///< What becomes of the sums.
};

// [schedule]
/// Two SMs that share a product share its weights, so here a pair's tiles must be one expert's.
template <class Recipe, class Epilogue>
__device__ void schedule(Shared<Recipe>& shared, const Problem<Recipe, Epilogue>& p) {
  constexpr int kBlocks = Recipe::kBlocks;
  if (tile::Cluster<kBlocks>::rank() != 0) return;
  Walk<kBlocks * kSlab, Recipe::kTileN> walk(p.groups, p.n, kUsualBand / kBlocks);
  shared.orders.schedule(p.counter, /*ends=*/1, [&](int ticket, Order(&of)[kBlocks]) {
    const Job whole = walk.seek(ticket);
    for (int rank = 0; rank < kBlocks; ++rank) of[rank] = {whole.from({rank * kSlab, 0})};
  });
}
// [schedule]

/// One thread of each block fills its ring.
template <class Recipe, class Epilogue>
__device__ void load(Shared<Recipe>& shared, const Problem<Recipe, Epilogue>& p) {
  using narrow::blackwell::start_load;
  using Sizes = Shared<Recipe>::Sizes;
  constexpr int kBlocks = Recipe::kBlocks;
  auto& ring = shared.ring;
  const int rank = tile::Cluster<kBlocks>::rank();
  uint32_t turn = 0;
  for (int round = 0; const Job job = shared.orders.take(round).job; ++round) {
    // [load]
    const int row_of_w = job.expert * p.n + job.left + rank * Sizes::kShareOfB;
    // The codes lie without gaps. A tile of scales moves only whole, so those are padded.
    // An SM with no tokens borrows its peer's, since nothing may have written the next slab's.
    const int slab = job.rows > 0 ? job.padded : job.padded - kSlab;
    const tile::Corner of_scales{slab, job.expert * ceil_div(p.n, kSlab) * kSlab + job.left};
    for (int step = 0; step < p.steps; ++step, ++turn) {
      auto& slot =
          rank == 0 ? ring.claim(turn, kBlocks * Sizes::kSlotBytes) : ring.await_free(turn);
      start_load<kBlocks>(&slot.a, p.x, job.token, step * tile::kTileWidth, ring.full(turn));
      start_load<kBlocks>(&slot.b, p.w, row_of_w, step * tile::kTileWidth, ring.full(turn));
      if constexpr (Recipe::kScaleBytes > 0)
        p.recipe.load(shared.scales[turn % Sizes::kSlots], of_scales, step, ring.full(turn));
    }
    // [load]
  }
}

/// One thread of the leader starts all products.
template <class Recipe, class Epilogue>
__device__ void multiply(Shared<Recipe>& shared, const Problem<Recipe, Epilogue>& p) {
  using narrow::blackwell::describe;
  uint32_t turn = 0;
  for (int round = 0; shared.orders.take(round).job; ++round) {
    const auto sums = shared.sums.claim(round);
    for (int step = 0; step < p.steps; ++step, ++turn) {
      const auto& slot = shared.ring.receive(turn);
      ptx::tcgen05_fence_after_sync();  // The products come after both of those waits.
      p.recipe.multiply({sums.address, describe(slot.a), describe(slot.b), step > 0},
                        shared.scales[turn % shared.ring.kDepth], shared.sums);
      ptx::tcgen05_commit<Recipe::kBlocks>(shared.ring.empty(turn));
    }
    shared.sums.commit(round);
  }
}

// [finish]
/// Each warp of the epilogue finishes its 32 tokens of every tile, 64 columns at a time.
template <class Recipe, class Epilogue>
__device__ void finish(Shared<Recipe>& shared, const Problem<Recipe, Epilogue>& p, int warp) {
  const int top = warp * kWarpSize;
  for (int round = 0; const Job job = shared.orders.take_as_warp(round).job; ++round) {
    p.epilogue.prefetch(job.from({top, 0}), kWarpSize, Recipe::kTileN);
    const auto sums = shared.sums.receive(round);
#pragma unroll 1
    for (int done = 0; done < Recipe::kTileN; done += kPieceWidth) {
      const tile::Corner at{top, Recipe::Sums::next_piece(round, done)};
      tile::RegisterTile<kWarpSize, kPieceWidth> piece;
      tile::load(piece, sums, at);
      if (done == 0) shared.sums.release();  // The next tile needs only this piece's columns.
      if constexpr (Recipe::kScaleBytes > 0) piece = tile::scaled(piece, p.recipe.format.factor());
      if (job.rows > 0)
        p.epilogue.template finish<true, narrow::NativeCvt>(piece, job.from(at),
                                                            shared.patches[warp]);
    }
  }
  ptx::tcgen05_fence_before_sync();  // Its last loads come before tensor memory is freed.
}
// [finish]

/// Sets the block up, and gives each warp its role.
template <class Recipe, class Epilogue>
__global__ void __launch_bounds__(kThreads, 1)
    persistent(const __grid_constant__ Problem<Recipe, Epilogue> p) {
  auto& shared = tile::dynamic_shared<Shared<Recipe>>();
  if (threadIdx.x == 0) {
    // Each block's loader and epilogue, and one multiplier.
    shared.orders.init(Recipe::kBlocks * (1 + tile::kTmemWarps) + 1);
    shared.sums.init();
    shared.ring.init(/*consumer_warps=*/1);
  }
  narrow::blackwell::play_roles<Recipe::kBlocks>(
      shared.sums, [&] { load(shared, p); }, [&] { multiply(shared, p); },
      [&](int warp) { finish(shared, p, warp); }, [&] { schedule(shared, p); });
}

/// Queues it, for a product of `n` columns.
template <class Recipe, class Epilogue>
Status launch(const Recipe& recipe, const Product& product, int n, const Epilogue& epilogue,
              cudaStream_t stream) {
  constexpr int kBlocks = Recipe::kBlocks;
  const Groups& groups = product.groups;
  const int bytes = row_bytes(product.input, product.hidden);
  const int rows_of_w = groups.experts * n;
  tile::TensorMaps maps;
  Problem<Recipe, Epilogue> problem{
      .x = maps.describe(product.x.data, groups.tokens, bytes / sizeof(bf16), kSlab),
      .w = maps.describe(product.w.data, rows_of_w, bytes / sizeof(bf16), Recipe::kTileN / kBlocks),
      .recipe = recipe,
      .groups = groups,
      .n = n,
      .steps = ceil_div(bytes, kStepBytes),
      .epilogue = epilogue};
  if (!maps.status().ok()) return maps.status();
  const int tickets = most_tiles<kBlocks * kSlab, Recipe::kTileN>(groups, n);
  Crew crew;
  Status prepared =
      first_failure({crew.prepare(product, tickets, kBlocks, stream), epilogue.y.prepare(stream)});
  if (!prepared.ok()) return prepared;
  problem.counter = crew.counter;
  const tile::Launch grid{.blocks = kBlocks * crew.clusters,
                          .cluster = kBlocks,
                          .threads = kThreads,
                          .shared_bytes = sizeof(Shared<Recipe>),
                          .stream = stream};
  return grid(persistent<Recipe, Epilogue>, problem);
}

}  // namespace tilebook::moe::blackwell
