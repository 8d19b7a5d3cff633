// Bulk copies into a deep ring.
//
// Held back by: latency. A warp loads nothing while it multiplies, and its registers hold only one
//   group, so too few bytes are in flight to keep the memory busy.
// The change: one warp streams panels into a ring in shared memory, and another the matching
//   columns of A. A band is one run of bytes, so no tensor map has to be fetched, and the whole
//   ring is asked for as soon as its barriers exist.
// Should move: the bytes in flight on each SM, and with them the rate of the memory.

#include "kernels/gemm_w4a16/hopper.cuh"

namespace tilebook::gemm_w4a16 {
namespace {

template <int kTokens>
__global__ void __launch_bounds__(threads_for(most_warps(kTokens)), 1)
    through_ring(Arguments args, Plan plan) {
  Shared& shared = Shared::get();
  const int warp = tile::warp_index();
  const Share share(args, plan, blockIdx.x, /*split=*/0);
  // [start]
  if (warp < plan.slots && ptx::elect_one()) {
    shared.init(plan, /*slot=*/warp);
    // The first load waits for no other warp, and for no code further down to be fetched.
    if (warp == kOfWeights) load_weights(args, plan, share, /*group=*/0, /*slot=*/0);
  }
  __syncthreads();  // The barriers exist.
  // [start]

  // [ring]
  Turn turn;
  if (warp < kLoaders) {
    for (int group = 0; group < share.end_group; group += plan.depth, turn.advance(plan)) {
      // That load has started. If the slot is already free again, a wait for it would never end.
      if (warp == kOfWeights && group == 0) continue;
      ptx::mbarrier_wait(shared.empty[turn.slot], turn.parity ^ 1);
      if (warp == kOfTokens) {
        load_tokens(args, plan, share, group, turn.slot);
      } else if (ptx::elect_one()) {
        load_weights(args, plan, share, group, turn.slot);
      }
    }
    ptx::cp_async_commit();
    ptx::cp_async_wait<0>();  // A thread must outlive its copies.
    return;
  }

  const Seat seat(plan, warp - kLoaders);
  Sums<kTokens> sums;
  for (int group = 0; group < share.end_group; group += plan.depth, turn.advance(plan)) {
    ptx::mbarrier_wait(shared.full[turn.slot], turn.parity);
    multiply_slot(sums, plan, share, seat, group, turn.slot);
    __syncwarp();  // One lane speaks for all.
    if (tile::lane_index() == 0) ptx::mbarrier_arrive(shared.empty[turn.slot]);
  }
  // [ring]

  // Each fragment has a copy from each of the warps that took turns along k.
  constexpr int kBatches = Sums<kTokens>::kBatches;
  Fragment* copies = shared.copies(plan);
#pragma unroll
  for (int i = 0; i < Sums<kTokens>::kFragments; ++i) {
    const int fragment = seat.first_strip() * kBatches + i;
    copies[fragment * plan.depth + seat.group][tile::lane_index()] = sums.fragment(i);
  }
  __syncthreads();  // Every warp's sums are in. The loaders have left, and do not count.
  const int fragments = plan.bands * kBand / kMmaRows * kBatches;
#pragma unroll 1
  for (int i = warp - kLoaders; i < fragments; i += plan.warps) {
    store_total<kTokens>(args, share.first_token, share.first_band * kBand, i,
                         copies + i * plan.depth, plan.depth);
  }
}

Status launch_with(const Arguments& args, const Settings& settings, cudaStream_t stream) {
  return launch_planned({through_ring<8>, through_ring<16>, through_ring<32>}, args, settings,
                        stream);
}

Status launch(const Arguments& args, cudaStream_t stream) {
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  return launch_with(args, choose_settings(args, card, /*splits=*/{1}), stream);
}

std::vector<Stage::Configuration> configurations() {
  return configurations_of(launch_with, {{.bands = 1}, {.bands = 2}, {.bands = 4}});
}

const Stage kStage({
    .title = "Bulk copies into a deep ring",
    .parent = "02_mma",
    .limits = {.aligned_rows = true},
    .launch = launch,
    .configurations = configurations,
});

}  // namespace
}  // namespace tilebook::gemm_w4a16
