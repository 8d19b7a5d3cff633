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
  tile::TmaMatrix<kSlab> x;                     ///< tokens x hidden.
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
/// weights. Were that required, every expert would be padded to 256 tokens.
template <class Consumers, class Epilogue>
__device__ void schedule(Orders<kPair>& orders, const Problem<Consumers, Epilogue>& p) {
  Walk<kSlab, Consumers::kCols> walk(p.groups, p.n, p.band);
  orders.schedule(p.counter, Consumers::kTeams, [&](int ticket, Order(&of)[kPair]) {
    const Job first = walk.seek(kPair * ticket);
    Job second = walk.seek(kPair * ticket + 1);
    if (!second) second = first.from({first.rows, 0});  // It has no tokens, but keeps in step.
    const bool shared = first.expert == second.expert && first.left == second.left;
    of[0] = {first, shared};
    of[1] = {second, shared};
  });
}

/// One thread of each block fills its ring.
template <class Consumers, class Epilogue>
__device__ void produce(Shared<Consumers>& shared, const Problem<Consumers, Epilogue>& p) {
  constexpr int kHalf = Consumers::kCols / kPair;
  auto& ring = shared.ring;
  uint32_t turn = 0;
  for (int round = 0;; ++round) {
    const Order order = shared.orders.take(round);
    if (!order.job) return;
    const int row = order.job.expert * p.n + order.job.left;
    for (int k0 = 0; k0 < p.steps * tile::kTileWidth; k0 += tile::kTileWidth, ++turn) {
      auto& slot = ring.claim(turn);
      tile::start_load(slot.a, p.x, {order.job.token, k0}, ring.full(turn));
      if (order.shares_weights != 0) {
        tile::start_multicast<kPair>(slot.b, p.w, {row, k0}, ring.full(turn));
      } else {
        for (int y = 0; y < Consumers::kCols; y += kHalf)
          tile::start_load(tile::band<kHalf>(slot.b, y), p.w, {row + y, k0}, ring.full(turn));
      }
    }
  }
}
// [pairs]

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
  tile::Cluster<kPair>::sync();  // The barriers exist before anyone signals them.
  if (warp >= kConsumerWarps) {
    ptx::shrink_registers<56>();
    if (warp == kLoadWarp && ptx::elect_one()) produce(shared, p);
    if (warp == kScheduleWarp && ptx::cluster_rank() == 0) schedule(shared.orders, p);
  } else {
    ptx::grow_registers<224>();
    Consumers::run(shared, p.steps, p.epilogue, warp);
  }
  tile::Cluster<kPair>::sync();  // No block leaves while its peer may still signal it.
}

/// Queues it, for a product of `n` columns.
template <class Consumers, class Epilogue>
Status launch(const Product& product, int n, const Epilogue& epilogue, cudaStream_t stream,
              int band = kUsualBand) {
  const Groups& groups = product.groups;
  const int k = product.hidden;
  tile::TensorMaps maps;
  Problem<Consumers, Epilogue> problem{
      .x = maps.describe<kSlab>(static_cast<const bf16*>(product.x.data), groups.tokens, k),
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
  return bands_of<Stage, kLaunch>({2, 4, 8, 16, 32}, "tile=128x" + std::to_string(kCols) + ",");
}

}  // namespace tilebook::moe::hopper
