/// @file
/// The end of every epilogue: a warp's results go, a patch at a time, to an output of any format.
///
/// An *epilogue* is an argument of a kernel. A warp calls its `prefetch(job, rows, columns)` before
/// the products end, and then `finish<kAligned, Cvt>(sums, job, patches)`, with a
/// tile::RegisterTile of 16 or 32 rows and a multiple of 64 columns. Its `y` is a Target. Only 32
/// rows can be quantised. `kAligned` promises that `inner` is a multiple of 8, and that every
/// tensor is aligned to 16 bytes.
#pragma once

#include "kernels/moe/jobs.cuh"
#include "kernels/moe/lines.cuh"
#include "kernels/tile/maps.cuh"

namespace tilebook::moe {

/// An output, with its sizes.
struct Target {
  Output out;         ///< Its tensors.
  int cols;           ///< Its width.
  int padded_tokens;  ///< The width of its transpose.
  bool aligned;       ///< Whether its rows are made of whole, aligned runs.

  /// That of `width` columns for the tokens of `groups`.
  static Target of(const Output& output, const Groups& groups, int width) {
    return {output, width, groups.padded_tokens(),
            width % tile::kChunkElements == 0 &&
                reinterpret_cast<uintptr_t>(output.data) % sizeof(tile::Chunk) == 0};
  }

  /// Queues what must come before a kernel that writes it.
  [[nodiscard]] cudaError_t prepare(cudaStream_t stream) const {
    return out.amax != nullptr ? cudaMemsetAsync(out.amax, 0, sizeof(float), stream) : cudaSuccess;
  }

  /// Where the rows of a patch at column `left` go, if they have `format`.
  [[nodiscard]] __device__ Lines rows(Format format, const Job& job, int left) const {
    const int64_t pitch = row_bytes(format, cols);
    const int before = row_bytes(format, left);
    return {
        static_cast<uint8_t*>(out.data) + job.token * pitch + before,
        pitch,
        job.rows,
        static_cast<int>(pitch) - before,
        aligned,
        is_quantised(format) ? scale_of(out.scales, format, {job.padded, left}, cols) : nullptr};
  }

  /// Where its columns do.
  [[nodiscard]] __device__ Lines columns(Format format, const Job& job, int left) const {
    const int64_t pitch = row_bytes(format, padded_tokens);
    return {out.transposed + left * pitch + row_bytes(format, job.padded),
            pitch,
            cols - left,
            row_bytes(format, kPatchWidth),
            /*aligned=*/true,
            scale_of(out.transposed_scales, format, {left, job.padded}, padded_tokens)};
  }

 private:
  __device__ static uint8_t* scale_of(uint8_t* scales, Format format, tile::Corner at, int width) {
    const int block = block_of(format);
    return scales + narrow::ScaleTiles(1, width, block).offset(at.row, at.col / block);
  }
};

/// A warp's stream of results for `kRows` tokens, from left to right.
/// @tparam Cvt how to convert to narrow types, or void if the output is known to be bf16.
template <int kRows, bool kAligned, class Cvt>
class Writer {
 public:
  /// Starts at column `left` of `to`, which is a multiple of 32.
  __device__ Writer(const Target& to, const Job& job, int left, Patch<kRows>& patch)
      : to_(to), job_(job), patch_(patch), left_(left) {}

  /// The first column of the patch that it is filling.
  [[nodiscard]] __device__ int left() const { return left_; }

  /// Whether it has passed the output's last column.
  [[nodiscard]] __device__ bool is_done() const { return left_ >= to_.cols; }

  // [put]
  /// Adds 8 columns. `pair(down)` gives this lane's two results in each of their fragments.
  template <class Pair>
  __device__ void put(Pair pair) {
    const int lane = tile::lane_index();
    const int beyond = left_ + kFragment * filled_ + lane % 4 * 2 - to_.cols;
    const uint32_t in_columns = (beyond < 0 ? 0xffff : 0) | (beyond < -1 ? 0xffff0000 : 0);
#pragma unroll
    for (int down = 0; down < Patch<kRows>::kSteps; ++down) {
      const float2 results = pair(down);
      uint32_t bits = tile::pack(results.x, results.y);
      // The sums beyond are another expert's, and must have no say in a scale.
      if (kQuantises) bits &= kFragment * down + lane / 4 < job_.rows ? in_columns : 0;
      patch_.pair(down, filled_) = bits;
    }
    ++filled_;
  }

  /// Fills the patch from a tile of its shape.
  __device__ void put_all(const tile::RegisterTile<kRows, kPatchWidth>& results) {
#pragma unroll
    for (int across = 0; across < kPatchWidth / kFragment; ++across)
      put([&](int down) { return results.pair(held(down, across)); });
  }

  /// Stores the patch, which is full, and starts the next.
  __device__ void flush() {
    __syncwarp();  // Lanes read each other's results.
    if (!kQuantises || to_.out.format == Format::kBf16) {
      const Lines lines = rows(Format::kBf16);
#pragma unroll
      for (int step = 0; step < Patch<kRows>::kSteps; ++step)
        lines.store(step, patch_.run_of_row(step));
    } else if constexpr (kQuantises) {
      if (to_.out.format == Format::kMxfp8)
        quantise_as<narrow::Mxfp8Quantiser<Cvt>>(Format::kMxfp8);
      if (to_.out.format == Format::kNvfp4)
        quantise_as<narrow::Nvfp4Quantiser<Cvt>>(Format::kNvfp4);
    }
    __syncwarp();  // They have done so before the next come.
    left_ += kPatchWidth;
    filled_ = 0;
  }
  // [put]

  /// Adds what it has seen to the amax, with one atomic for the warp.
  __device__ void finish() {
    if (to_.out.amax == nullptr) return;
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
      amax_ = max(amax_, __shfl_xor_sync(0xffffffff, amax_, distance));
    if (tile::lane_index() == 0) atomicMax(reinterpret_cast<uint32_t*>(to_.out.amax), amax_);
  }

 private:
  static constexpr bool kQuantises = kRows == kPatchWidth && !std::is_void_v<Cvt>;

  [[nodiscard]] __device__ Lines rows(Format format) const {
    Lines lines = to_.rows(format, job_, left_);
    if (kAligned) lines.aligned = true;  // Then the stores have no branch between them.
    return lines;
  }

  // [flush]
  template <class Quantiser>
  __device__ void quantise_as(Format format) {
    const Quantiser quantiser(to_.out.tensor_scale);
    amax_ = max(amax_, quantise(quantiser, rows(format),
                                [&](int step) { return patch_.run_of_row(step); }));
    if (to_.out.transposed != nullptr) {
      quantise(quantiser, to_.columns(format, job_, left_),
               [&](int step) { return patch_.run_of_column(step); });
    }
    if (left_ + kPatchWidth >= to_.cols) pad(format);
  }
  // [flush]

  // No tile may come after the last column, so its patch zeroes the rest of the tiles of scales.
  __device__ void pad(Format format) const {
    const int block = block_of(format);
    const auto zero = [&](const Lines& lines) {
      for (int i = 0; i < kPatchWidth / block; ++i) lines.scales[16 * tile::lane_index() + i] = 0;
    };
    for (int left = left_ + kPatchWidth; left % (narrow::ScaleTiles::kBlocks * block) != 0;
         left += kPatchWidth)
      zero(to_.rows(format, job_, left));
    for (int left = left_ + kPatchWidth; to_.out.transposed != nullptr && left % kSlab != 0;
         left += kPatchWidth)
      zero(to_.columns(format, job_, left));
  }

  const Target& to_;
  Job job_;
  Patch<kRows>& patch_;
  int left_;
  int filled_ = 0;
  uint32_t amax_ = 0;
};

/// The scales of a warp's tokens, or ones if `token_scale` is null.
template <int kRows>
__device__ tile::ColumnVector<kRows> scales_of(const float* token_scale, const Job& job) {
  const int lane = tile::lane_index();
  const float own = token_scale != nullptr && lane < job.rows ? token_scale[job.token + lane] : 1;
  // The shuffles also end the wait for that load. In a loop, it would be one for later loads too.
  tile::ColumnVector<kRows> scales;
  for (int down = 0; down < Patch<kRows>::kSteps; ++down)
    scales.set(held(down, 0), __shfl_sync(0xffffffff, own, kFragment * down + lane / 4));
  return scales;
}

/// How far to unroll an epilogue's loop over slices. With 16 rows it is short, and nothing hides
/// it.
template <class Sums>
inline constexpr int kUnrolling = Sums::kRows == kPatchWidth ? 1 : Sums::kCols / kPatchWidth;

}  // namespace tilebook::moe
