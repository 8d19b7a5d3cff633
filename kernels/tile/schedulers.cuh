/// @file
/// Ways to give tile after tile to blocks that stay. Each role of a block counts rounds from 0, one
/// for each tile, and they all get the same tiles.
#pragma once

#include "kernels/ptx/launch_control.cuh"
#include "kernels/ptx/tma.cuh"
#include "kernels/tile/order.cuh"

namespace tilebook::tile {

/// `kBlocks` blocks that work together; 1 stands for a launch without clusters.
template <int kBlocks>
struct Cluster {
  /// This block's number among them.
  __device__ static int rank() { return kBlocks == 1 ? 0 : ptx::cluster_rank(); }

  /// Waits for all their threads. In a cluster it publishes initialised mbarriers and no other
  /// write, even within a block. Nor does it wait for a signal to a peer: see Ring::drain().
  __device__ static void sync() {
    __syncwarp();  // The idle lanes of a producer wait here, where waiting is free.
    if constexpr (kBlocks == 1) __syncthreads();
    if constexpr (kBlocks > 1) ptx::cluster_sync_relaxed();
  }
};

// [persistent]
/// Deals tiles of `kRows` x `kCols` to the clusters in turn, in a grouped order. The `kBlocks`
/// blocks of a cluster get tiles that lie one below the other, and so need the same tile of B.
template <int kRows, int kCols, int kBlocks = 1>
struct Persistent {
  Tiling<kBlocks * kRows, kCols> tiling;  ///< In the tiles of whole clusters.
  int band;                               ///< As in Tiling::grouped().

  /// The blocks to launch on a card that holds `room` of them.
  [[nodiscard]] int blocks(int room) const {
    return kBlocks * (tiling.count() < room / kBlocks ? tiling.count() : room / kBlocks);
  }

  /// Whether this block has a tile in `round`.
  [[nodiscard]] __device__ bool has(int round) const { return index(round) < tiling.count(); }

  /// That tile.
  [[nodiscard]] __device__ Corner corner(int round) const {
    return tiling.grouped(index(round), band) + Corner{Cluster<kBlocks>::rank() * kRows, 0};
  }

 private:
  __device__ static int index(int round) {
    return blockIdx.x / kBlocks + round * (gridDim.x / kBlocks);
  }
};
// [persistent]

/// Lives in shared memory, in a launch that has a cluster of `kBlocks` for every tile. A running
/// cluster cancels one that has not started, and takes its tile (sm_100f).
template <int kBlocks>
class LaunchControl {
 public:
  /// What next() gives when there is no more work.
  static constexpr int kNone = -1;

  /// The number of this cluster's own tile, that of round 0.
  __device__ static int first() { return blockIdx.x / kBlocks; }

  /// One thread calls this and ptx::fence_mbarrier_init(), and a barrier over the cluster follows.
  /// `readers` of the cluster's threads will call next().
  __device__ void init(int readers) {
    for (ptx::Mbarrier& barrier : answered_) ptx::mbarrier_init(barrier, 1);
    for (ptx::Mbarrier& barrier : read_) ptx::mbarrier_init(barrier, readers);
  }

  /// One of the readers, in the block of rank 0, asks for the next tile as it starts on `round`.
  __device__ void ask(int round) {
    const int i = round % kSlots;
    ptx::mbarrier_wait(read_[i], (round / kSlots + 1) % 2);
    for (int rank = 0; rank < kBlocks; ++rank)
      ptx::mbarrier_arrive_expect_at(answered_[i], sizeof(answers_[i]), rank);
    ptx::try_cancel(answers_[i], answered_[i]);
  }

  /// Each reader gets the number of that tile as it finishes `round`.
  __device__ int next(int round) {
    const int i = round % kSlots;
    ptx::mbarrier_wait(answered_[i], round / kSlots % 2);
    const int block = ptx::cancelled_block(answers_[i]);
    ptx::fence_proxy_async();  // That read comes before the next answer.
    ptx::mbarrier_arrive_at(read_[i], 0);
    return block < 0 ? kNone : block / kBlocks;
  }

 private:
  static constexpr int kSlots = 3;  // An epilogue may be two tiles behind its loader.

  ptx::Cancellation answers_[kSlots];
  ptx::Mbarrier answered_[kSlots];
  ptx::Mbarrier read_[kSlots];
};

}  // namespace tilebook::tile
