// The blocks of a cluster share k.
//
// Held back by: A. Every block reads all of it, and at 16 tokens that is as many bytes as its band
//   of weights has. Taller blocks would read less, but there would be too few to fill the card.
// The change: a block takes more bands and only a part of k. At the end the blocks send their sums
//   to each other's shared memory, so there is no workspace and no second launch.
// Should move: the bytes that are loaded from L2; and where n is small, the SMs that are busy.

#include "kernels/gemm_w4a16/hopper.cuh"

namespace tilebook::gemm_w4a16 {
namespace {

template <int kTokens>
__global__ void __launch_bounds__(threads_for(most_warps(kTokens)), 1)
    in_cluster(Arguments args, Plan plan) {
  Shared& shared = Shared::get();
  const int warp = tile::warp_index();
  const int rank = ptx::cluster_rank();
  const int split_bits = __popc(plan.splits - 1);
  const Share share(args, plan, blockIdx.x >> split_bits, rank);
  if (warp < plan.slots && ptx::elect_one()) {
    shared.init(plan, /*slot=*/warp);
    // The first load waits for no other warp, and for no code further down to be fetched.
    if (warp == kOfWeights && share.first_group < share.end_group)
      load_weights(args, plan, share, share.first_group, /*slot=*/0);
  }
  if (threadIdx.x == kLoaders * kWarpSize) {
    ptx::mbarrier_init(shared.gathered, 1);
    ptx::fence_mbarrier_init();
  }
  __syncthreads();                // The barriers exist.
  ptx::cluster_arrive_relaxed();  // The other blocks need to know that only at the end.

  Turn turn;
  if (warp < kLoaders) {
    for (int group = share.first_group; group < share.end_group;
         group += plan.depth, turn.advance(plan)) {
      // That load has started. If the slot is already free again, a wait for it would never end.
      if (warp == kOfWeights && group == share.first_group) continue;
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
  if (threadIdx.x == kLoaders * kWarpSize) {  // A block receives as many fragments as it sends.
    ptx::mbarrier_arrive_expect(shared.gathered,
                                plan.warps * Sums<kTokens>::kFragments * int{sizeof(Fragment)});
  }
  Sums<kTokens> sums;
  for (int group = share.first_group; group < share.end_group;
       group += plan.depth, turn.advance(plan)) {
    ptx::mbarrier_wait(shared.full[turn.slot], turn.parity);
    multiply_slot(sums, plan, share, seat, group, turn.slot);
    __syncwarp();  // One lane speaks for all.
    if (tile::lane_index() == 0) ptx::mbarrier_arrive(shared.empty[turn.slot]);
  }

  // [gather]
  // The blocks own the fragments in turn. Each warp sends its copies straight to their owners.
  constexpr int kBatches = Sums<kTokens>::kBatches;
  const int senders = plan.splits * plan.depth;
  Fragment* copies = shared.copies(plan);
  ptx::cluster_wait();
#pragma unroll
  for (int i = 0; i < Sums<kTokens>::kFragments; ++i) {
    const int fragment = seat.first_strip() * kBatches + i;
    Fragment& copy = copies[(fragment >> split_bits) * senders + rank * plan.depth + seat.group];
    ptx::send_to_peer(&copy[tile::lane_index()], sums.fragment(i), shared.gathered,
                      /*rank=*/fragment & (plan.splits - 1));
  }
  ptx::mbarrier_wait_for_peers(shared.gathered, 0);
  const int owned = plan.bands * kBand / kMmaRows * kBatches >> split_bits;
#pragma unroll 1
  for (int i = warp - kLoaders; i < owned; i += plan.warps) {
    store_total<kTokens>(args, share.first_token, share.first_band * kBand, i * plan.splits + rank,
                         copies + i * senders, senders);
  }
  // [gather]
}

Status launch_with(const Arguments& args, const Settings& settings, cudaStream_t stream) {
  return launch_planned({in_cluster<8>, in_cluster<16>, in_cluster<32>}, args, settings, stream);
}

Status launch(const Arguments& args, cudaStream_t stream) {
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  return launch_with(args, choose_settings(args, card, /*splits=*/{2, 4}), stream);
}

std::vector<Stage::Configuration> configurations() {
  return configurations_of(launch_with, {{.bands = 1, .splits = 2},
                                         {.bands = 2, .splits = 2},
                                         {.bands = 4, .splits = 2},
                                         {.bands = 4, .splits = 4}});
}

const Stage kStage({
    .title = "Split k in a cluster",
    .parent = "03_ring",
    .limits = {.aligned_rows = true},
    .launch = launch,
    .configurations = configurations,
});

}  // namespace
}  // namespace tilebook::gemm_w4a16
