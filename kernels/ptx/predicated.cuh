/// @file
/// Accesses to global memory under a predicate.
///
/// Given an `if`, the compiler moves all that only the access needs behind a branch. Several such
/// accesses then run one after the other, each with its whole latency.
#pragma once

#include <cstdint>
#include <cstring>

namespace tilebook::ptx {

/// @cond
#define TILEBOOK_STORE_IF(FORM, VALUE, ...)                 \
  asm volatile(                                             \
      "{\n.reg .pred wanted;\nsetp.ne.b32 wanted, %0, 0;\n" \
      "@wanted st.global." FORM " [%1], " VALUE ";\n}"      \
      :                                                     \
      : "r"(static_cast<int>(wanted)), "l"(__cvta_generic_to_global(to)), __VA_ARGS__)
/// @endcond

/// Stores a `value` of 4, 8 or 16 bytes, if `wanted`. This thread must not load it again.
template <class T>
__device__ void store_if(bool wanted, void* to, T value) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
  uint32_t w[4] = {};
  memcpy(w, &value, sizeof(T));
  if constexpr (sizeof(T) == 4) TILEBOOK_STORE_IF("b32", "%2", "r"(w[0]));
  if constexpr (sizeof(T) == 8) TILEBOOK_STORE_IF("v2.b32", "{%2, %3}", "r"(w[0]), "r"(w[1]));
  if constexpr (sizeof(T) == 16)
    TILEBOOK_STORE_IF("v4.b32", "{%2, %3, %4, %5}", "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]));
}

/// The 16 bytes at `from`, which the kernel does not change, or unless `wanted`, zeros.
__device__ inline uint4 load_if(bool wanted, const void* from) {
  uint4 value{};
  asm volatile(
      "{\n.reg .pred wanted;\nsetp.ne.b32 wanted, %4, 0;\n"
      "@wanted ld.global.v4.b32 {%0, %1, %2, %3}, [%5];\n}"
      : "+r"(value.x), "+r"(value.y), "+r"(value.z), "+r"(value.w)
      : "r"(static_cast<int>(wanted)), "l"(__cvta_generic_to_global(from)));
  return value;
}

}  // namespace tilebook::ptx
