/// @file
/// The ring of buffers between a producer and its consumers.
#pragma once

#include "kernels/ptx/mbarrier.cuh"
#include "kernels/ptx/tma.cuh"
#include "kernels/tile/threads.cuh"

namespace tilebook::tile {

/// `kSlots` buffers in shared memory, filled by TMA and read by consumer warps. Both sides count
/// turns from 0: turn t uses slot t % kSlots, in phase t / kSlots of that slot's two barriers.
/// @tparam kBlocks the blocks of the cluster that fill each other's slots by multicast.
template <class Slot, int kSlots, int kBlocks = 1>
class Ring {
 public:
  static constexpr int kDepth = kSlots;  ///< Its slots.

  /// One thread calls this, and a barrier over all `kBlocks` blocks follows.
  /// @param producers the thread that claims, and any others that write to a slot and then arrive.
  __device__ void init(int consumer_warps, int producers = 1) {
    for (int i = 0; i < kSlots; ++i) {
      ptx::mbarrier_init(full_[i], producers);
      ptx::mbarrier_init(empty_[i], consumer_warps * kBlocks);
    }
    ptx::fence_proxy_async();
    if constexpr (kBlocks > 1) ptx::fence_mbarrier_init();
  }

  /// The producer thread waits until the slot is free.
  __device__ Slot& await_free(uint32_t turn) {
    ptx::mbarrier_wait(empty_[turn % kSlots], parity(turn) ^ 1);
    return slots_[turn % kSlots];
  }

  /// The same, and it promises to send `bytes` to the slot.
  __device__ Slot& claim(uint32_t turn, int bytes = sizeof(Slot)) {
    Slot& slot = await_free(turn);
    ptx::mbarrier_arrive_expect(full(turn), bytes);
    return slot;
  }

  /// In place of claiming another `turn`, a producer waits for the releases that are still to come.
  /// Otherwise its block could exit with a peer's on the way, and the launch would fail.
  __device__ void drain(uint32_t turn) {
    if constexpr (kBlocks > 1) {
      for (int i = 0; i < kSlots; ++i, ++turn) ptx::mbarrier_wait(empty(turn), parity(turn) ^ 1);
    }
  }

  /// The barrier that the loads of this turn must count their bytes on.
  __device__ ptx::Mbarrier& full(uint32_t turn) { return full_[turn % kSlots]; }

  /// The barrier that frees the slot, for a consumer that lets the tensor cores arrive for it.
  __device__ ptx::Mbarrier& empty(uint32_t turn) { return empty_[turn % kSlots]; }

  /// A consumer waits until the slot is full.
  __device__ const Slot& receive(uint32_t turn) {
    ptx::mbarrier_wait(full(turn), parity(turn));
    return slots_[turn % kSlots];
  }

  /// A turn's slot, with no wait: for one that knows by other means that it may use it.
  __device__ Slot& operator[](uint32_t turn) { return slots_[turn % kSlots]; }

  /// A consumer warp tells every producer that writes to the slot that it has finished reading.
  __device__ void release(uint32_t turn) {
    if constexpr (kBlocks == 1) {
      if (lane_index() == 0) ptx::mbarrier_arrive(empty_[turn % kSlots]);
    } else {
      if (lane_index() < kBlocks) ptx::mbarrier_arrive_at(empty_[turn % kSlots], lane_index());
    }
  }

  /// The slots' memory, seen as a `T`, for use once every consumer has finished with the ring.
  template <class T>
  __device__ T& recycle() {
    static_assert(sizeof(T) <= sizeof(slots_), "the ring is too small to be recycled as this type");
    return *reinterpret_cast<T*>(slots_);
  }

 private:
  __device__ static uint32_t parity(uint32_t turn) { return turn / kSlots % 2; }

  Slot slots_[kSlots];
  ptx::Mbarrier full_[kSlots];
  ptx::Mbarrier empty_[kSlots];
};

}  // namespace tilebook::tile
