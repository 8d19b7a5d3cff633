/// @file
/// A thread's asynchronous copies from global to shared memory (sm_80).
#pragma once

#include "kernels/ptx/address.cuh"

namespace tilebook::ptx {

/// Starts to copy 16 bytes, bypassing registers and L1. Unless `valid`, it reads nothing and
/// writes zeros.
__device__ inline void cp_async_16(void* shared, const void* global, bool valid) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(shared_address(shared)), "l"(__cvta_generic_to_global(global)),
                 "r"(valid ? 16 : 0)
               : "memory");
}

/// The same for one float, which needs no more alignment than its own, and goes through L1.
__device__ inline void cp_async_4(float* shared, const float* global, bool valid) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;"
               :
               : "r"(shared_address(shared)), "l"(__cvta_generic_to_global(global)),
                 "r"(valid ? 4 : 0)
               : "memory");
}

/// Closes this thread's copies since the last commit into a group, which may be empty.
__device__ inline void cp_async_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits until all of this thread's groups but the newest `kPending` have landed.
template <int kPending>
__device__ void cp_async_wait() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

}  // namespace tilebook::ptx
