/// @file
/// All of a persistent grouped product on Hopper but its consumers: the scheduler, the producer and
/// the launch (sm_90a).
///
/// `Consumers` has `kCols` and `kSlots`, of a tile and of the ring; the `kTeams` that take turns at
/// tiles; the `kWarpRows` that a warp holds; and `run()`, which all their warps call.
#pragma once

#include "kernels/admit.hpp"
#include "kernels/bands.hpp"
#include "kernels/moe/queue.cuh"
#include "kernels/moe/writer.cuh"
#include "kernels/tile/tile.cuh"

namespace tilebook::moe::hopper {

inline constexpr int kPair = 2;                      ///< The blocks in a cluster.
inline constexpr int kConsumerWarps = 8;             ///< Two warpgroups.
inline constexpr int kLoadWarp = kConsumerWarps;     ///< In the third, the producer
inline constexpr int kScheduleWarp = kLoadWarp + 1;  ///< and the scheduler.
inline constexpr int kThreads = 3 * kWarpgroupSize;  ///< Those of a block.

/// How many steps before a tile's last its epilogue prefetches. From the first step, a long sum's
/// operands would push all that out of L2 again.
inline constexpr int kPrefetchLead = 8;

/// A product of no more columns than this is bound by reading its tokens.
inline constexpr int kThin = 256;

/// A block's shared memory.
template <class Consumers>
struct Shared {
  /// The operands.
  tile::Ring<tile::OperandTiles<kSlab, Consumers::kCols>, Consumers::kSlots, kPair> ring;
  Patches<Consumers::kWarpRows> patches[kConsumerWarps];  ///< Each warp has its own.
  Orders<kPair> orders;                                   ///< Its tiles.
  ptx::Mbarrier started[2];  ///< A phase ends when a team has started a tile's last product.
};

/// What the kernel is given.
template <class Consumers, class Epilogue>
struct Problem {
  // [maps]
  // One map serves all experts. A box that hangs over brings the next expert's rows, and the
  // epilogue drops their sums.
  tile::TmaMatrix<kSlab / kPair> x;             ///< tokens x hidden.
  tile::TmaMatrix<Consumers::kCols / kPair> w;  ///< (experts n) x hidden.
  // [maps]
  Groups groups;      ///< Whose tokens they are.
  int n;              ///< The rows of each expert's weights.
  int steps;          ///< Along `hidden`, in each tile.
  int band;           ///< As in Walk.
  int* counter;       ///< As in Crew.
  Epilogue epilogue;  ///< What becomes of the sums.
};

// [pairs]
/// A ticket is for two consecutive tiles. Mostly one lies below the other, and they need the same
/// weights. Side by side they need the same tokens, and across two experts neither.
template <int kCols>
__device__ void deal(Walk<kSlab, kCols>& walk, int ticket, Order (&of)[kPair]) {
  const Job first = walk.seek(kPair * ticket);
  Job second = walk.seek(kPair * ticket + 1);
  if (!second) second = first.from({first.rows, 0});  // It has no tokens, but keeps in step.
  const bool same_weights = first.expert == second.expert && first.left == second.left;
  const bool same_tokens = first.token == second.token;
  of[0] = {first, same_weights, same_tokens};
  of[1] = {second, same_weights, same_tokens};
}

/// Starts to load an operand's tile in two halves. If the blocks share it, each fetches one for
/// both.
template <class Tile, int kHalf>
__device__ void start_halves(Tile& to, const tile::TmaMatrix<kHalf>& from, tile::Corner at,
                             bool is_shared, ptx::Mbarrier& full) {
  if (is_shared) return tile::start_multicast<kPair>(to, from, at, full);
  for (int y = 0; y < Tile::kRows; y += kHalf)
    tile::start_load(tile::band<kHalf>(to, y), from, at + tile::Corner{y, 0}, full);
}
// [pairs]

/// One thread of each block fills its ring. It has worked out its first `order` for itself.
template <class Consumers, class Epilogue>
__device__ void produce(Shared<Consumers>& shared, const Problem<Consumers, Epilogue>& p,
                        Order order) {
  auto& ring = shared.ring;
  uint32_t turn = 0;
  for (int round = 0; order.job; order = shared.orders.take(++round)) {
    const int row = order.job.expert * p.n + order.job.left;
    for (int k0 = 0; k0 < p.steps * tile::kTileWidth; k0 += tile::kTileWidth, ++turn) {
      auto& slot = ring.claim(turn);
      start_halves(slot.a, p.x, {order.job.token, k0}, order.shares_tokens, ring.full(turn));
      start_halves(slot.b, p.w, {row, k0}, order.shares_weights, ring.full(turn));
    }
    if (round == 0) shared.orders.take(0);  // The scheduler counts on every taker.
  }
  ring.drain(turn);
}

/// Sets the block up, and gives each warp its role.
template <class Consumers, class Epilogue>
__global__ void __launch_bounds__(kThreads, 1)
    persistent(const __grid_constant__ Problem<Consumers, Epilogue> p) {
  constexpr int kTeamWarps = kConsumerWarps / Consumers::kTeams;
  auto& shared = tile::dynamic_shared<Shared<Consumers>>();
  const int warp = tile::warp_index();
  if (threadIdx.x == 0) {
    tile::prefetch_maps(p.x, p.w);
    for (ptx::Mbarrier& barrier : shared.started) ptx::mbarrier_init(barrier, kTeamWarps);
    shared.orders.init(kPair * (1 + kTeamWarps));
    shared.ring.init(kTeamWarps);
  }
  Walk<kSlab, Consumers::kCols> walk(p.groups, p.n, p.band);
  // The first loads need not wait for the scheduler: its first ticket is the cluster's number.
  Order first[kPair]{};
  if (warp == kLoadWarp) deal(walk, blockIdx.x / kPair, first);
  tile::Cluster<kPair>::sync();  // The barriers exist before anyone signals them.
  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<56>();
    if (warp == kLoadWarp && ptx::elect_one())
      produce(shared, p, ptx::cluster_rank() == 0 ? first[0] : first[1]);
    if (warp == kScheduleWarp && ptx::cluster_rank() == 0)
      shared.orders.schedule(p.counter, Consumers::kTeams,
                             [&](int ticket, Order(&of)[kPair]) { deal(walk, ticket, of); });
  } else {
    ptx::grow_registers<224>();
    Consumers::run(shared, p.steps, p.epilogue, warp);
  }
}

/// Queues it, for a product of `n` columns.
template <class Consumers, class Epilogue>
Status launch(const Product& product, int n, const Epilogue& epilogue, cudaStream_t stream,
              int band = kUsualBand) {
  const Groups& groups = product.groups;
  const int k = product.hidden;
  tile::TensorMaps maps;
  Problem<Consumers, Epilogue> problem{
      .x = {maps.describe(product.x.data, groups.tokens, k, kSlab / kPair, {.streams = n <= kThin}),
            ptx::Eviction::kNormal},
      .w = maps.describe<Consumers::kCols / kPair>(static_cast<const bf16*>(product.w.data),
                                                   groups.experts * n, k),
      .groups = groups,
      .n = n,
      .steps = ceil_div(k, tile::kTileWidth),
      .band = band,
      .epilogue = epilogue};
  if (!maps.status().ok()) return maps.status();
  const int tickets = ceil_div(most_tiles<kSlab, Consumers::kCols>(groups, n), kPair);
  Crew crew;
  Status prepared =
      first_failure({crew.prepare(product, tickets, kPair, stream), epilogue.y.prepare(stream)});
  if (!prepared.ok()) return prepared;
  problem.counter = crew.counter;
  const tile::Launch grid{.blocks = kPair * crew.clusters,
                          .cluster = kPair,
                          .threads = kThreads,
                          .shared_bytes = sizeof(Shared<Consumers>),
                          .stream = stream};
  return grid(persistent<Consumers, Epilogue>, problem);
}

/// What `tilebook tune` tries of a stage whose launch is `kLaunch(args, stream, band)`.
template <class Stage, auto kLaunch, int kCols>
std::vector<typename Stage::Configuration> bands() {
  return bands_of<Stage, kLaunch>({1, 2, 4, 8, 16, 32}, "tile=128x" + std::to_string(kCols) + ",");
}

}  // namespace tilebook::moe::hopper
