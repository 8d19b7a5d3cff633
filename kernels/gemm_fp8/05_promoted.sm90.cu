// Held back by: an adder that drops the low bits of a long sum, and one scale for a whole tensor.
// The change: the tensor cores start afresh in each step, and the ordinary cores add their sums to
//   totals in fp32. With a multiply-add in place of the add, each block can have its own scale.
// Should move: the error, down, and no longer growing with k; instructions, up.

#include "kernels/gemm_fp8/product.cuh"
#include "kernels/gemm_fp8/stage.hpp"
#include "kernels/narrow/hopper.cuh"
#include "kernels/ptx/cp_async.cuh"

namespace tilebook::gemm_fp8 {
namespace {

namespace hopper = narrow::hopper;

// A second set of sums fits only for half the columns: those that share a scale of B.
using Half = tile::WarpgroupTile<tile::kWarpgroupRows, kBlockSide>;
constexpr int kHalves = hopper::kCols / kBlockSide;

// Those of one step. A consumer that loaded them from L2 itself would wait longer than for a
// product.
struct BlockScales {
  float of_rows[hopper::kRows];
  float of_halves[kHalves];

  __device__ void start_load(const Product& p, tile::Corner at, int block) {
    const int lane = tile::lane_index();
    const float* first = &p.a_scale(at.row + lane, block, Scaling::kBlock);
#pragma unroll
    for (int i = 0; i < hopper::kRows; i += kWarpSize)
      ptx::cp_async_4(&of_rows[lane + i], first + i, at.row + lane + i < p.m);
    const int col = at.col + lane * kBlockSide;
    if (lane < kHalves)
      ptx::cp_async_4(&of_halves[lane], &p.b_scale(col, block, Scaling::kBlock), col < p.n);
  }
};

template <bool kE5m2, Scaling kScaling>
class Sums {
 public:
  static constexpr bool kHasBlocks = kScaling == Scaling::kBlock;
  using Product = gemm_fp8::Product;
  using Slot = hopper::DenseSlot<CU_TENSOR_MAP_DATA_TYPE_UINT8, 1>;
  using Scales = std::conditional_t<kHasBlocks, BlockScales, void>;

  __device__ explicit Sums(const Product& p) : scale_(kHasBlocks ? 1 : *p.a_scales * *p.b_scales) {}

  // [promote]
  // While one warpgroup adds, the other's products keep the tensor cores busy. The adds leave no
  // time for anything else, so each step is prepared behind the products of the one before.
  __device__ void add_all(auto& shared, uint32_t turn, int steps) {
    Half sums;
    Step next = receive(shared, turn);
#pragma unroll 1
    for (int i = 1; i <= steps; ++i, ++turn) {
      const Step step = next;
      start(sums, step, 0);
      tile::finish_mma(sums);
      promote(sums, step, 0);
      start(sums, step, 1);
      if (i < steps) next = receive(shared, turn + 1);
      tile::finish_mma(sums);
      shared.ring.release(turn);
      promote(sums, step, 1);
    }
  }
  // [promote]

  [[nodiscard]] __device__ hopper::Tile results() const {
    return kHasBlocks ? totals_ : tile::scaled(totals_, scale_);
  }

 private:
  // What a thread needs of a slot.
  struct Step {
    uint64_t a;
    uint64_t b;
    tile::ColumnVector<Half::kRows, Half::kWarps> of_rows{};
    float of_halves[kHalves]{};
  };

  __device__ Step receive(auto& shared, uint32_t turn) const {
    const Slot& slot = shared.ring.receive(turn);
    Step step{hopper::describe(slot.a, top_), hopper::describe(slot.b, 0)};
    if constexpr (kHasBlocks) {
      const BlockScales& scales = shared.scales[turn % hopper::kSlots];
      step.of_rows.each([&](tile::Held at) {
        step.of_rows.set(at, scales.of_rows[top_ + Half::place_of(at).row]);
      });
      for (int i = 0; i < kHalves; ++i) step.of_halves[i] = scales.of_halves[i];
    }
    return step;
  }

  __device__ void start(Half& sums, const Step& step, int half) const {
    hopper::start_products(step.a, step.b + half * kBlockSide * tile::kChunksPerRow,
                           /*accumulate=*/false,
                           [&](auto... rest) { ptx::wgmma_fp8<kE5m2>(sums.blocks[0], rest...); });
  }

  __device__ void promote(const Half& sums, const Step& step, int half) {
    Half::each([&](tile::Held at) {
      const tile::Held whole{0, half * Half::kBlocks + at.block, at.value};
      const float scale = kHasBlocks ? step.of_rows[at] * step.of_halves[half] : 1;
      totals_.set(whole, fmaf(sums[at], scale, totals_[whole]));
    });
    tile::pin(totals_);  // Or the compiler puts these off, and needs both halves' sums at once.
  }

  int top_ = hopper::top_of_warpgroup();
  float scale_;  // That of both tensors.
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
