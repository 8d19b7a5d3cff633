// Held back by: mma.sync and cp.async, as in chapter 3.
// The change: that chapter's stage 15. One warpgroup leads the other, so that each has the tensor
//   cores to itself during part of the other's epilogue.
// Should move: the share of cycles in which the tensor cores are busy.

#include "kernels/gemm_fused/epilogue.cuh"
#include "kernels/gemm_fused/hopper.cuh"

namespace tilebook::gemm_fused {
namespace {

constexpr int kConsumerWarps = 8;
constexpr int kConsumers = kConsumerWarps * kWarpSize;

// Two blocks on an SM have no registers to hand over, and no room for an idle warp.
template <class B>
constexpr int kThreads = kConsumers + (B::kBlocksPerSm == 1 ? kWarpgroupSize : kWarpSize);

template <class B, class T>
struct Shared {
  using Stores = tile::WarpStores<2 / B::kBlocksPerSm, tile::kStripRows, T>;

  Ring<B, T> ring;
  Stores::Boxes boxes[kConsumerWarps];
};

template <class B, class T, class Finish>
__device__ void consume(Shared<B, T>& shared, const Problem<B, T, Finish>& p, int warp) {
  constexpr int kRows = tile::kWarpgroupRows;
  constexpr int kPieces = B::kCols / tile::kTileWidth;
  constexpr int kLead = B::kSlots - 1;  // The steps by which the first warpgroup ends up ahead.
  const int warpgroup = warp / 4;
  auto& ring = shared.ring;
  typename Shared<B, T>::Stores stores(p.d, shared.boxes[warp]);
  tile::WarpgroupTile<kRows, B::kCols> sums;
  uint32_t turn = 0;
  int step = 0;
  const auto multiply_until = [&](int end) {
#pragma unroll 2
    for (; step < end; ++step, ++turn) {
      const auto& slot = ring.receive(turn);
      tile::mma(sums, tile::band<kRows>(slot.a, warpgroup * kRows), slot.b,
                /*accumulate=*/step > 0);
      ptx::wgmma_wait<1>();  // The previous step's products have read their slot.
      if (step > 0) ring.release(turn - 1);
    }
  };
  // With fewer steps, the first warpgroup could get a whole tile ahead and arrive twice.
  const bool staggered = p.steps > B::kSlots;
  tile::WarpgroupTile<kRows, B::kCols, T> finished;  // The previous tile.
  tile::Corner corner{};                             // Where it belongs.
  const auto store = [&](int piece) {
    const int x = piece * tile::kTileWidth;
    stores.start(corner + tile::Corner{warp % 4 * tile::kStripRows, x},
                 tile::piece<tile::kTileWidth>(finished, 0, x));
  };
  // [consume]
  for (int round = 0; p.tiles.has(round); ++round, step = 0) {
    if (round > 0) {
#pragma unroll
      for (int piece = 0; piece < kPieces; ++piece) {
        multiply_until((p.steps - kLead) * (2 * piece + warpgroup + 1) / (2 * kPieces + 1));
        store(piece);
      }
    }
    corner = p.tiles.corner(round) + tile::Corner{warpgroup * kRows, 0};
    p.epilogue.prefetch(corner, sums);
    multiply_until(p.steps - kLead);
    // The first warpgroup finishes first, and does its epilogue while the second one multiplies.
    if (staggered && warpgroup == 1) ptx::barrier_sync<1, kConsumers>();
    multiply_until(p.steps);
    if (staggered && warpgroup == 0) ptx::barrier_arrive<1, kConsumers>();
    tile::finish_mma(sums);
    ring.release(turn - 1);
    // In place: the next product names these registers, so a copy would need as many again.
    sums = p.epilogue(sums, corner);
    finished = tile::convert<T>(sums);
  }
  // [consume]
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) store(piece);  // With nothing to hide behind.
  stores.finish();
}

template <class B, class T, class Finish>
__global__ void __launch_bounds__(kThreads<B>, B::kBlocksPerSm)
    hopper(const __grid_constant__ Problem<B, T, Finish> p) {
  auto& shared = tile::dynamic_shared<Shared<B, T>>();
  const int warp = tile::warp_index();
  if (threadIdx.x == 0) {
    tile::prefetch_maps(p.a, p.b, p.d);
    shared.ring.init(kConsumerWarps);
  }
  tile::Cluster<B::kCluster>::sync();  // The barriers exist before anyone signals them.
  if (warp >= kConsumerWarps) {
    if constexpr (B::kBlocksPerSm == 1) ptx::shrink_registers<40>();
    if (warp == kConsumerWarps && ptx::elect_one()) produce(shared.ring, p);
  } else {
    if constexpr (B::kBlocksPerSm == 1) ptx::grow_registers<232>();
    consume(shared, p, warp);
  }
}

template <class B>
Status launch_build(const Arguments& args, const Settings& settings, cudaStream_t stream) {
  return with_types<true>(args, [&]<class T, class Finish>(Product<T> product, Finish epilogue) {
    const tile::Launch grid{
        .threads = kThreads<B>, .shared_bytes = sizeof(Shared<B, T>), .stream = stream};
    return launch_persistent(hopper<B, T, Finish>, grid, product, epilogue, settings);
  });
}

template <class... Builds>
std::vector<Stage::Configuration> configurations() {
  return every_setting_of({{Builds::name(), launch_build<Builds>}...});
}

using Usual = Build<128, 256, 4, 2>;
using Narrow = Build<128, 64, 4, 1, 2>;

Status launch(const Arguments& args, cudaStream_t stream) {
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  // Narrow tiles are half as efficient, which pays only if they all get an SM to themselves.
  const bool is_small =
      tile::Tiling<Narrow::kRows, Narrow::kCols>(args.m, args.n).count() <= card.sms;
  return (is_small ? launch_build<Narrow> : launch_build<Usual>)(args, {}, stream);
}

const Stage kStage({
    .title = "Hopper: wgmma, TMA and clusters",
    .parent = "03_fused",
    .limits = kAlignedRows,
    .launch = launch,
    .configurations = configurations<Usual, Build<128, 256, 4, 1>, Narrow>,
});

}  // namespace
}  // namespace tilebook::gemm_fused
