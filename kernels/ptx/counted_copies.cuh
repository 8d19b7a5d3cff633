/// @file
/// A thread's own small copies, whose end an mbarrier reports (sm_90).
#pragma once

#include "kernels/ptx/mbarrier.cuh"

namespace tilebook::ptx {

/// Arrives once on `barrier`, when every cp.async that this thread has started has landed.
__device__ inline void arrive_after_cp_async(Mbarrier& barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];"
               :
               : "r"(shared_address(&barrier))
               : "memory");
}

/// Starts to store `values` in the block with this `rank`, at the place that `own` has in this
/// block. Their 16 bytes count towards that block's `barrier`.
__device__ inline void send_to_peer(float4* own, float4 values, Mbarrier& barrier, int rank) {
  asm volatile(
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%1, %2, %3, %4}, [%5];"
      :
      : "r"(peer_address(own, rank)), "f"(values.x), "f"(values.y), "f"(values.z), "f"(values.w),
        "r"(peer_address(&barrier, rank))
      : "memory");
}

}  // namespace tilebook::ptx
