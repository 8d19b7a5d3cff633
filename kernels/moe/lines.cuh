/// @file
/// Stores the lines of a patch, as they are or quantised. Four lanes write each line's sectors.
#pragma once

#include "kernels/moe/patch.cuh"
#include "kernels/narrow/quantisers.cuh"
#include "kernels/ptx/predicated.cuh"

namespace tilebook::moe {

/// Where the lines of a patch go.
struct Lines {
  uint8_t* data;    ///< The place of the first line's first element.
  int64_t pitch;    ///< The bytes from a line to the next.
  int count;        ///< The lines that the matrix has from there on.
  int bytes;        ///< The bytes that each has from there on.
  bool aligned;     ///< Whether every run is whole, and aligned to its size.
  uint8_t* scales;  ///< The first line's first scale. Those of the next line are 16 bytes further.

  /// Stores this lane's `run` of a step, as far as the matrix goes.
  template <class Run>
  __device__ void store(int step, Run run) const {
    constexpr int kBytes = sizeof(Run);
    const int line = tile::lane_index() / 4;
    const int first = tile::lane_index() % 4 * kBytes;
    uint8_t* to = data + line * pitch + first + step * (kFragment * pitch);
    const bool is_inside = line + kFragment * step < count && first < bytes;
    if (aligned) return ptx::store_if(is_inside, to, run);
    if (!is_inside) return;
    uint32_t words[kBytes / 4];
    memcpy(words, &run, kBytes);
#pragma unroll
    for (int i = 0; i < kBytes; ++i) {
      if (first + i < bytes) to[i] = words[i / 4] >> i % 4 * 8;
    }
  }
};

/// The greatest magnitude in a run, by the bits of its float. Those sort as the magnitudes do.
__device__ inline uint32_t amax_of(tile::Chunk run) {
  const auto size = [](uint32_t pair) { return pair & 0x7fff7fff; };
  const uint32_t most =
      __vmaxu2(__vmaxu2(size(run.x), size(run.y)), __vmaxu2(size(run.z), size(run.w)));
  return max(most << 16, most & 0xffff0000);
}

// [quantise]
/// Quantises the 32 lines whose runs `read(step)` gives.
/// @return the amax of those blocks of which this lane had a part.
template <class Quantiser, class Read>
__device__ uint32_t quantise(const Quantiser& quantiser, const Lines& to, Read read) {
  constexpr int kLanes = Quantiser::kBlock / tile::kChunkElements;  // That share a block.
  constexpr int kSteps = Patch<kPatchWidth>::kSteps;
  const int lane = tile::lane_index();
  tile::Chunk runs[kSteps];
  uint32_t amaxes[kSteps];
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    runs[step] = read(step);
    amaxes[step] = amax_of(runs[step]);
    for (int distance = 1; distance < kLanes; distance *= 2)
      amaxes[step] = max(amaxes[step], __shfl_xor_sync(0xffffffff, amaxes[step], distance));
  }
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    const narrow::Scaling scaling = quantiser.scaling(__uint_as_float(amaxes[step]));
    const auto [a, b] = tile::unpack<bf16>(runs[step].x);
    const auto [c, d] = tile::unpack<bf16>(runs[step].y);
    const auto [e, f] = tile::unpack<bf16>(runs[step].z);
    const auto [g, h] = tile::unpack<bf16>(runs[step].w);
    if constexpr (Quantiser::kBits == 4) {
      to.store(step, Quantiser::encode({a, b, c, d, e, f, g, h}, scaling));
    } else {
      to.store(step, uint2{Quantiser::encode({a, b, c, d}, scaling),
                           Quantiser::encode({e, f, g, h}, scaling)});
    }
    if (lane % kLanes == 0)
      to.scales[16 * (kFragment * step + lane / 4) + lane % 4 / kLanes] = scaling.code;
  }
  return max(max(amaxes[0], amaxes[1]), max(amaxes[2], amaxes[3]));
}
// [quantise]

}  // namespace tilebook::moe
