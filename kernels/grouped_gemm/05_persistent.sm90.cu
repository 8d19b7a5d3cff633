// Held back by: mma.sync and cp.async, as in chapter 3. And every block reads the offsets afresh.
// The change: that chapter's persistent Hopper kernel. One warp of each cluster walks the offsets
//   once, and draws its tiles from a counter, so the launch may leave SMs to other work. See
//   moe/queue.cuh, moe/hopper.cuh and moe/together.cuh.
// Should move: instructions and shared-memory traffic; blocks, to one for each SM.

#include "kernels/grouped_gemm/stage.hpp"
#include "kernels/moe/store.cuh"
#include "kernels/moe/together.cuh"

namespace tilebook::grouped_gemm {
namespace {

template <int kCols>
Status launch_of_width(const Arguments& args, cudaStream_t stream, int band) {
  return moe::hopper::launch<moe::hopper::Together<kCols>>(args, args.inner, moe::Store::of(args),
                                                           stream, band);
}

// The widest tiles that the sums fill, and that give most SMs one.
Status launch(const Arguments& args, cudaStream_t stream) {
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  const auto suits = [&](int cols) {
    const int tiles = ceil_div(args.groups.tokens, moe::kSlab) * ceil_div(args.inner, cols);
    return 2 * args.inner > cols && 2 * tiles > card.sms;
  };
  // In bands of one, a cluster's tiles lie side by side, and so share their tokens.
  const int band = args.inner <= moe::hopper::kThin ? 1 : moe::kUsualBand;
  if (suits(256)) return launch_of_width<256>(args, stream, band);
  return suits(128) ? launch_of_width<128>(args, stream, band)
                    : launch_of_width<64>(args, stream, band);
}

std::vector<Stage::Configuration> configurations() {
  std::vector<Stage::Configuration> all;
  for (const auto& some : {moe::hopper::bands<Stage, launch_of_width<256>, 256>(),
                           moe::hopper::bands<Stage, launch_of_width<128>, 128>(),
                           moe::hopper::bands<Stage, launch_of_width<64>, 64>()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

const Stage kStage({
    .title = "Persistent, with tickets and a margin",
    .parent = "04_offsets",
    .limits = {moe::kUnquantised},
    .launch = launch,
    .configurations = configurations,
});

}  // namespace
}  // namespace tilebook::grouped_gemm
