/// @file
/// The epilogue of moe_dact.
#pragma once

#include "kernels/moe/activation.cuh"
#include "kernels/moe/writer.cuh"
#include "kernels/moe_dact/moe_dact.hpp"
#include "kernels/tile/maps.cuh"

namespace tilebook::moe_dact {

/// An epilogue, as moe/writer.cuh describes them.
struct Epilogue {
  moe::Target y;               ///< The result.
  int inner;                   ///< The width of the sums.
  moe::Activation activation;  ///< As in Arguments.
  const bf16* preactivation;   ///< Likewise.
  const float* token_scale;    ///< Likewise.

  /// That which `args` ask for.
  static Epilogue of(const Arguments& args) {
    const moe::Product& p = args.product;
    return {moe::Target::of(p.y, p.groups, args.columns()), p.inner, args.activation,
            args.preactivation, args.token_scale};
  }

  /// Starts to fetch the scales and the pre-activations, a row for each lane.
  __device__ void prefetch(const moe::Job& job, int rows, int columns) const {
    constexpr int kLine = 128 / sizeof(bf16);
    const int lane = tile::lane_index();
    if (lane >= min(rows, job.rows)) return;
    if (token_scale != nullptr) ptx::prefetch(token_scale + job.token + lane);
    const int end = min(activation.gate_of(job.left + columns), y.cols);
#pragma unroll 1
    for (int col = activation.gate_of(job.left); col < end; col += kLine)
      ptx::prefetch(kept(job).at(job.token + lane, col));
  }

  // [epilogue]
  /// Multiplies a warp's sums by the derivatives, and stores them. Each patch of pre-activations
  /// comes in whole sectors, while the one before it is worked on.
  template <bool kAligned = false, class Cvt = narrow::PortableCvt, class Sums>
  __device__ void finish(const Sums& sums, const moe::Job& job,
                         moe::Patches<Sums::kRows>& patches) const {
    moe::Writer<Sums::kRows, kAligned, Cvt> results(y, job, activation.gate_of(job.left),
                                                    patches[0]);
    Runs<Sums::kRows> next = fetch<Sums::kRows, kAligned>(job, results.left());
    const auto scales = moe::scales_of<Sums::kRows>(token_scale, job);
    const int count = activation.gate_of(Sums::kCols) / moe::kPatchWidth;
#pragma unroll 1
    for (int i = 0; i < count && !results.is_done(); ++i) {
      const auto kept = next.by_way_of(patches[1]);
      if (i + 1 < count)
        next = fetch<Sums::kRows, kAligned>(job, results.left() + moe::kPatchWidth);
      if (activation.is_gated()) {
        const auto outer = moe::slice<moe::kPatchWidth / 2>(sums, i);
        through_gates(scaled<kAligned>(outer, scales, results.left() / 2), kept, results);
      } else {
        const moe::Relu2 f{activation.limit};
        const auto outer = tile::scaled(moe::slice<moe::kPatchWidth>(sums, i), scales);
        results.put_all(
            tile::map([&](float sum, float gate) { return f.backwards(gate, sum); }, outer, kept));
      }
      results.flush();
    }
    results.finish();
  }
  // [epilogue]

 private:
  // A lane's share of a patch, as it lies in memory.
  template <int kRows>
  struct Runs {
    tile::Chunk of_step[moe::Patch<kRows>::kSteps];

    // The same patch, laid out like the sums.
    __device__ tile::RegisterTile<kRows, moe::kPatchWidth, bf16> by_way_of(
        moe::Patch<kRows>& patch) const {
#pragma unroll
      for (int step = 0; step < patch.kSteps; ++step) patch.run_of_row(step) = of_step[step];
      __syncwarp();  // Lanes read each other's.
      return patch.as_tile();
    }
  };

  [[nodiscard]] __device__ tile::Input kept(const moe::Job& job) const {
    return {preactivation, job.token + job.rows, y.cols};
  }

  template <int kRows, bool kAligned>
  [[nodiscard]] __device__ Runs<kRows> fetch(const moe::Job& job, int left) const {
    const tile::Input from = kept(job);
    const int row = job.token + tile::lane_index() / 4;
    const int col = left + tile::lane_index() % 4 * tile::kChunkElements;
    Runs<kRows> runs;
    if (kAligned || from.has_aligned_rows()) {
      const int64_t stride = moe::kFragment * int64_t{y.cols};
      for (int step = 0; step < moe::Patch<kRows>::kSteps; ++step) {
        runs.of_step[step] = ptx::load_if(from.contains(row + moe::kFragment * step, col),
                                          from.at(row, col) + step * stride);
      }
    } else {
      for (int step = 0; step < moe::Patch<kRows>::kSteps; ++step)
        runs.of_step[step] = from.gather_chunk(row + moe::kFragment * step, col);
    }
    return runs;
  }

  // The sums of a slice at column `left`, times their tokens' scales.
  template <bool kAligned, class Slice, class Scales>
  [[nodiscard]] __device__ Slice scaled(const Slice& sums, const Scales& scales, int left) const {
    // Within a run, the sums beyond `inner` are another expert's, and would land in the padding.
    return tile::map([&](float sum, float scale,
                         tile::Corner at) { return kAligned || at.col < inner ? sum * scale : 0; },
                     sums, scales, tile::coordinates(sums, {0, left}));
  }

  // [gates]
  // Each 8 columns of sums meet a run of gates and one of values, and make as many results.
  template <class Slice, class Kept, class Writer>
  __device__ void through_gates(const Slice& outer, const Kept& kept, Writer& results) const {
    const moe::Gated f(activation);
#pragma unroll
    for (int across = 0; across < 2; ++across) {
      float2 of_values[Slice::kRows / moe::kFragment];
      results.put([&](int down) -> float2 {
        const float2 gates = kept.pair(moe::held(down, 2 * across));
        const float2 values = kept.pair(moe::held(down, 2 * across + 1));
        const float2 sums = outer.pair(moe::held(down, across));
        const float2 first = f.backwards(gates.x, values.x, sums.x);
        const float2 second = f.backwards(gates.y, values.y, sums.y);
        of_values[down] = {first.y, second.y};
        return {first.x, second.x};
      });
      results.put([&](int down) { return of_values[down]; });
    }
  }
  // [gates]
};

}  // namespace tilebook::moe_dact
