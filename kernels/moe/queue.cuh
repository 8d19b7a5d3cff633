/// @file
/// Dynamic scheduling: a warp of each persistent cluster draws tickets from one counter, works out
/// their tiles, and posts those to all who work on them (sm_90).
#pragma once

#include <algorithm>

#include "kernels/card.hpp"
#include "kernels/moe/jobs.cuh"
#include "kernels/ptx/bulk.cuh"
#include "kernels/ptx/counted_copies.cuh"

namespace tilebook::moe {

/// What a block is told for each round.
struct alignas(16) Order {
  Job job;                      ///< Its tile.
  bool shares_weights = false;  ///< Whether the other block of its cluster needs the same ones.
  bool shares_tokens = false;   ///< Likewise.
  uint8_t unused[10] = {};      ///< It travels in whole pieces of 16 bytes.
};

/// Lives in shared memory. It is a ring of two orders, so that the next is known in good time.
template <int kBlocks>
class Orders {
 public:
  /// One thread calls this, and in a cluster ptx::fence_mbarrier_init(). A barrier over all blocks
  /// follows. Between them, `takers` threads or warps will take the orders of each round.
  __device__ void init(int takers) {
    for (ptx::Mbarrier& barrier : posted_) ptx::mbarrier_init(barrier, 1);
    for (ptx::Mbarrier& barrier : taken_) ptx::mbarrier_init(barrier, takers);
  }

  // [schedule]
  /// A warp of the first block posts what `deal(ticket, orders)` makes of each ticket, until `ends`
  /// rounds, one or two, have had no tile. Without a `counter`, the clusters get the tickets in
  /// turn.
  template <class Deal>
  __device__ void schedule(int* counter, int ends, Deal deal) {
    const int clusters = gridDim.x / kBlocks;
    const bool leads = tile::lane_index() == 0;
    int ticket = blockIdx.x / kBlocks;
    for (int round = 0, empty = 0; empty < 2; ++round) {
      // Waiting comes first: a ticket that is drawn early is one that a faster SM cannot have.
      ptx::mbarrier_wait(taken_[round % 2], (round / 2 + 1) % 2);
      __syncwarp();  // No lane is still waiting for a phase that the takers may soon end again.
      if (empty == ends) return;  // That wait was for the last release, so the block may exit.
      if (round > 0 && counter != nullptr) ticket = leads ? atomicAdd(counter, 1) : 0;
      if (round > 0) ticket = clusters + __shfl_sync(0xffffffff, ticket, 0);
      Order orders[kBlocks];
      deal(ticket, orders);
      if (leads) post(round % 2, orders);
      if (!orders[0].job) ++empty;
    }
  }
  // [schedule]

  /// One thread waits for the order of `round`. Nobody waits to reuse the place of one without a
  /// tile, so its release could find the first block gone, and is left out.
  __device__ Order take(int round) {
    const Order order = read(round);
    if (order.job) release(round);
    return order;
  }

  /// A whole warp does, and counts as one taker.
  __device__ Order take_as_warp(int round) {
    const Order order = read(round);
    __syncwarp();  // Every lane has its copy.
    if (order.job && tile::lane_index() == 0) release(round);
    return order;
  }

 private:
  __device__ void post(int i, const Order (&orders)[kBlocks]) {
    if constexpr (kBlocks == 1) {
      *reinterpret_cast<Order*>(orders_[i]) = orders[0];
      ptx::mbarrier_arrive(posted_[i]);
    } else {
#pragma unroll
      for (int rank = 0; rank < kBlocks; ++rank) {
        float4 pieces[kPieces];
        memcpy(pieces, &orders[rank], sizeof(Order));
        ptx::mbarrier_arrive_expect_at(posted_[i], sizeof(Order), rank);
        for (int j = 0; j < kPieces; ++j)
          ptx::send_to_peer(&orders_[i][j], pieces[j], posted_[i], rank);
      }
    }
  }

  __device__ Order read(int round) {
    ptx::mbarrier_wait_for_peers(posted_[round % 2], round / 2 % 2);
    return *reinterpret_cast<const Order*>(orders_[round % 2]);
  }

  __device__ void release(int round) {
    if constexpr (kBlocks == 1) ptx::mbarrier_arrive(taken_[round % 2]);
    if constexpr (kBlocks > 1) ptx::mbarrier_arrive_at(taken_[round % 2], 0);
  }

  static constexpr int kPieces = sizeof(Order) / sizeof(float4);

  float4 orders_[2][kPieces];
  ptx::Mbarrier posted_[2];
  ptx::Mbarrier taken_[2];
};

/// The size of a persistent launch, and the counter that its clusters share.
struct Crew {
  int clusters = 0;        ///< As many as there are tickets, or room for beside the margin.
  int* counter = nullptr;  ///< Null if the tickets go round in turn.

  // [margin]
  /// Plans for at most `tickets`, in clusters of `blocks`, and queues the clearing of the counter.
  cudaError_t prepare(const Product& product, int tickets, int blocks, cudaStream_t stream) {
    Card card;
    if (const cudaError_t error = query(card); error != cudaSuccess) return error;
    clusters = std::min(tickets, std::max(card.sms - product.margin, 2) / blocks);
    // Each cluster draws two ahead, so with no more than three each a counter buys nothing.
    if (product.workspace == nullptr || tickets <= 3 * clusters) return cudaSuccess;
    counter = static_cast<int*>(product.workspace);
    return cudaMemsetAsync(counter, 0, sizeof(int), stream);
  }
  // [margin]
};

}  // namespace tilebook::moe
