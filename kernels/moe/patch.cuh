/// @file
/// A warp's own corner of shared memory, in which results change from the layout of the tensor
/// cores to that of either output.
#pragma once

#include "kernels/tile/registers.cuh"

namespace tilebook::moe {

/// The columns of a patch: a block of MXFP8.
inline constexpr int kPatchWidth = 32;

/// The rows of a fragment of sums, and its columns.
inline constexpr int kFragment = 8;

// [patch]
/// `kRows` x 32 of bf16. It is read a *line* at a time, which is a row or a column. In each step a
/// warp takes 8 lines, and each lane a *run* of 8 elements: lane l has run l % 4 of line l / 4.
template <int kRows>
class Patch {
 public:
  static constexpr int kSteps = kRows / kFragment;  ///< To read it all.

  /// This lane's two elements of the fragment that is `down` fragments down and `across` across.
  __device__ uint32_t& pair(int down, int across) {
    const int lane = tile::lane_index();
    return reinterpret_cast<uint32_t*>(&chunk(down, lane / 4, across))[lane % 4];
  }

  /// This lane's run of a row.
  __device__ tile::Chunk& run_of_row(int step) {
    return chunk(step, tile::lane_index() / 4, tile::lane_index() % 4);
  }

  /// This lane's run of a column. Each of ldmatrix's four matrices has two rows from every run.
  __device__ tile::Chunk run_of_column(int step) {
    static_assert(kRows == kPatchWidth, "only a square patch has columns as long as a block");
    const int lane = tile::lane_index();
    uint32_t pairs[4];
    ptx::ldmatrix_x4_transposed(pairs, &chunk(lane % 8 / 2, lane / 8 * 2 + lane % 2, step));
    return {pairs[0], pairs[1], pairs[2], pairs[3]};
  }

  /// All of it, laid out as sums are.
  __device__ tile::RegisterTile<kRows, kPatchWidth, bf16> as_tile() {
    const int lane = tile::lane_index();
    tile::RegisterTile<kRows, kPatchWidth, bf16> all;
    all.template each<8>([&](tile::Held at) {
      ptx::ldmatrix_x4(all.blocks[at.strip][at.block],
                       &chunk(2 * at.strip + lane / 8 % 2, lane % 8, 2 * at.block + lane / 16));
    });
    return all;
  }

 private:
  // Two rows cross the banks once. Both ways of reading take four such pairs at a time: neighbours,
  // or every fourth. This xor gives each of the four a place of its own, either way.
  __device__ tile::Chunk& chunk(unsigned down, unsigned row, unsigned index) {
    return chunks_[down][row][index ^ down ^ row / 2];
  }

  tile::Chunk chunks_[kSteps][kFragment][kPatchWidth / tile::kChunkElements];
};
// [patch]

/// What each warp of an epilogue has: a patch for the result, and one for what is kept beside it.
template <int kRows>
using Patches = Patch<kRows>[2];

/// Columns `kWidth` `index` and on of a warp's sums. Registers have no addresses, so unless the
/// compiler knows `index`, this branches to a copy. An epilogue can then be a loop, and so be
/// small.
template <int kWidth, int kFirst = 0, int kCount = 0, tile::InRegisters Sums>
__device__ tile::RegisterTile<Sums::kRows, kWidth> slice(const Sums& sums, int index) {
  if constexpr (kCount == 0) {
    return slice<kWidth, 0, Sums::kCols / kWidth>(sums, index);
  } else if constexpr (kCount > 1) {
    if (index < kFirst + kCount / 2) return slice<kWidth, kFirst, kCount / 2>(sums, index);
    return slice<kWidth, kFirst + kCount / 2, kCount - kCount / 2>(sums, index);
  } else {
    tile::RegisterTile<Sums::kRows, kWidth> copy;
    copy.each([&](tile::Held at) {
      float value = sums[{at.strip, kFirst * kWidth / 16 + at.block, at.value}];
      asm volatile("" : "+f"(value));  // Or the compiler would select, from all slices every time.
      copy.set(at, value);
    });
    return copy;
  }
}

/// Names the first of this lane's two values in the fragment of a tile that Patch::pair() names.
__device__ inline tile::Held held(int down, int across) {
  return {down / 2, across / 2, across % 2 * 4 + down % 2 * 2};
}

}  // namespace tilebook::moe
