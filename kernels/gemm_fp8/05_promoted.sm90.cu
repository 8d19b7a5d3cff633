// Held back by: an adder that drops the low bits of a long sum, and one scale for a whole tensor.
// The change: the tensor cores start afresh in each step, and the ordinary cores add their sums to
//   totals in fp32. With a multiply-add in place of the add, each block can have its own scale.
// Should move: the error, down, and no longer growing with k; instructions, up.

#include "kernels/gemm_fp8/product.cuh"
#include "kernels/gemm_fp8/stage.hpp"
#include "kernels/narrow/hopper.cuh"

namespace tilebook::gemm_fp8 {
namespace {

namespace hopper = narrow::hopper;

// A second set of sums fits only for half the columns: those that share a scale of B.
using Half = tile::WarpgroupTile<tile::kWarpgroupRows, kBlockSide>;
constexpr int kHalves = hopper::kCols / kBlockSide;

template <bool kE5m2, Scaling kScaling>
class Sums {
 public:
  using Product = gemm_fp8::Product;
  using Slot = hopper::DenseSlot<CU_TENSOR_MAP_DATA_TYPE_UINT8, 1>;
  static constexpr int kInFlight = 0;
  static constexpr bool kLeavesRoom = false;

  __device__ Sums(const Product& p, tile::Corner at, hopper::Walk walk)
      : stride_(walk.backwards ? -1 : 1), m_(p.m) {
    // Past the edges any scale will do, since those sums are not stored.
    for (int i = 0; i < 2; ++i) {
      const int row = at.row + Half::place_of({0, 0, 2 * i}).row;
      of_rows_[i] = &p.a_scale(min(row, p.m - 1), walk[0], kScaling);
      of_halves_[i] = &p.b_scale(min(at.col + i * kBlockSide, p.n - 1), walk[0], kScaling);
    }
    if (kScaling == Scaling::kTensor) scales_ = load_scales();
    const int blocks = kScaling == Scaling::kBlock ? walk.steps : 0;
    // A step can hide the way from a cache, but not that from DRAM.
    for (int block = tile::lane_index(); block < blocks; block += kWarpSize) {
      ptx::prefetch(&p.a_scale(min(at.row + Half::top_of(0), p.m - 1), block, kScaling));
      ptx::prefetch(of_halves_[0] - walk[0] + block);
      ptx::prefetch(of_halves_[1] - walk[0] + block);
    }
  }

  // [promote]
  // While one warpgroup adds, the other's products keep the tensor cores busy.
  __device__ void add(const Slot& slot, int /*step*/) {
    if (kScaling == Scaling::kBlock) fetch_scales();  // They are not needed until the first wait.
#pragma unroll
    for (int i = 0; i < kHalves; ++i) {
      Half sums;
      hopper::start_products(hopper::describe(slot.a, top_),
                             hopper::describe(slot.b, i * kBlockSide),
                             /*accumulate=*/false,
                             [&](auto... rest) { ptx::wgmma_fp8<kE5m2>(sums.blocks[0], rest...); });
      tile::finish_mma(sums);
      Half::each([&](tile::Held at) {
        const tile::Held whole{0, i * Half::kBlocks + at.block, at.value};
        totals_.set(whole,
                    fmaf(sums[at], scales_.of_rows[at] * scales_.of_halves[i], totals_[whole]));
      });
      tile::pin(totals_);  // Or the compiler puts these off, and needs both halves' sums at once.
    }
  }
  // [promote]

  [[nodiscard]] __device__ const hopper::Tile& results() const { return totals_; }

 private:
  struct Scales {
    tile::ColumnVector<Half::kRows, Half::kWarps> of_rows;
    float of_halves[kHalves];
  };

  [[nodiscard]] __device__ Scales load_scales() const {
    return {{{{__ldg(of_rows_[0]), __ldg(of_rows_[1])}}},
            {__ldg(of_halves_[0]), __ldg(of_halves_[1])}};
  }

  __device__ void fetch_scales() {
    scales_ = load_scales();
    for (const float*& scale : of_rows_) scale += stride_ * m_;
    for (const float*& scale : of_halves_) scale += stride_;
  }

  const float* of_rows_[2];
  const float* of_halves_[kHalves];
  int stride_;  // In blocks.
  int m_;
  int top_ = hopper::top_of_warpgroup();
  Scales scales_;
  hopper::Tile totals_{};
};

template <Scaling kScaling>
Status launch_scaled(const Arguments& args, cudaStream_t stream, int band) {
  if (args.a_type == narrow::Fp8::kE4m3)
    return hopper::launch<Sums<false, kScaling>>(args, stream, band);
  return hopper::launch<Sums<true, kScaling>>(args, stream, band);
}

Status launch_with(const Arguments& args, cudaStream_t stream, int band) {
  if (args.scaling == Scaling::kTensor) return launch_scaled<Scaling::kTensor>(args, stream, band);
  return launch_scaled<Scaling::kBlock>(args, stream, band);
}

Status launch(const Arguments& args, cudaStream_t stream) {
  return launch_with(args, stream, hopper::kBand);
}

const Stage kStage({
    .title = "Promoted sums, and a scale for each block",
    .parent = "04_hopper",
    .limits = {.layout = {.aligned_inputs = true, .aligned_output = true}},
    .launch = launch,
    .configurations = hopper::bands<Stage, launch_with>,
});

}  // namespace
}  // namespace tilebook::gemm_fp8
