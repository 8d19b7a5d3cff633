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
    for (int col = activation.gate_of(job.left); col < end; col += kLine)
      ptx::prefetch(kept(job).at(job.token + lane, col));
  }

  // [epilogue]
  /// Multiplies a warp's sums by the derivatives, and stores them. Each patch of pre-activations
  /// comes in whole sectors, and each lane then puts its results where it found their arguments.
  template <bool kAligned = false, class Cvt = narrow::PortableCvt, class Sums>
  __device__ void finish(const Sums& sums, const moe::Job& job,
                         moe::Patches<Sums::kRows>& patches) const {
    const auto scales = moe::scales_of<Sums::kRows>(token_scale, job);
    moe::Writer<Sums::kRows, kAligned, Cvt> results(y, job, activation.gate_of(job.left),
                                                    patches[0]);
    Runs<Sums::kRows> next = fetch<Sums::kRows, kAligned>(job, results.left());
#pragma unroll 1
    for (int i = 0; i < Sums::kBlocks && !results.is_done(); ++i) {
      if (results.filled() == 0) {
        next.put_in(patches[0]);
        if (i + (activation.is_gated() ? 1 : 2) < Sums::kBlocks)
          next = fetch<Sums::kRows, kAligned>(job, results.left() + moe::kPatchWidth);
      }
      const auto slice = moe::slice<16>(sums, i);
      // The sums beyond `inner` are another expert's, and here they would land in the padding.
      const auto outer = tile::map(
          [&](float sum, float scale, tile::Corner at) { return at.col < inner ? sum * scale : 0; },
          slice, scales, tile::coordinates(slice, {0, job.left + 16 * i}));
      if (activation.is_gated()) {
        through_gates(outer, patches[0], results);
      } else {
        through_relu(outer, patches[0], results);
      }
      if (results.filled() * moe::kFragment == moe::kPatchWidth) results.flush();
    }
    results.finish();
  }
  // [epilogue]

 private:
  // A lane's share of a patch, on its way there.
  template <int kRows>
  struct Runs {
    tile::Chunk of_step[moe::Patch<kRows>::kSteps];

    __device__ void put_in(moe::Patch<kRows>& patch) const {
#pragma unroll
      for (int step = 0; step < patch.kSteps; ++step) patch.run_of_row(step) = of_step[step];
      __syncwarp();  // Lanes read each other's.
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
      for (int step = 0; step < moe::Patch<kRows>::kSteps; ++step)
        runs.of_step[step] = from.load_chunk(row + moe::kFragment * step, col);
    } else {
      for (int step = 0; step < moe::Patch<kRows>::kSteps; ++step)
        runs.of_step[step] = from.gather_chunk(row + moe::kFragment * step, col);
    }
    return runs;
  }

  // [gates]
  // Each 8 columns of sums meet a run of gates and one of values, and make as many results.
  template <class Slice, class Patch, class Writer>
  __device__ void through_gates(const Slice& outer, Patch& patch, Writer& results) const {
    const moe::Gated f(activation);
#pragma unroll
    for (int across = 0; across < 2; ++across) {
      float2 of_values[Patch::kSteps];
      results.put([&](int down) -> float2 {
        const float2 gates = tile::unpack<bf16>(patch.pair(down, 2 * across));
        const float2 values = tile::unpack<bf16>(patch.pair(down, 2 * across + 1));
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

  template <class Slice, class Patch, class Writer>
  __device__ void through_relu(const Slice& outer, Patch& patch, Writer& results) const {
    const moe::Relu2 f{activation.limit};
#pragma unroll
    for (int across = 0; across < 2; ++across) {
      results.put([&](int down) -> float2 {
        const float2 gates = tile::unpack<bf16>(patch.pair(down, results.filled()));
        const float2 sums = outer.pair(moe::held(down, across));
        return {f.backwards(gates.x, sums.x), f.backwards(gates.y, sums.y)};
      });
    }
  }
};

}  // namespace tilebook::moe_dact
