// Held back by: mma.sync and cp.async, as in chapter 3.
// The change: the fifth grouped product, with this op's epilogue. To quantise, its warpgroups
//   divide the tile by columns, and not by rows.
// Should move: instructions and shared-memory traffic.

#include "kernels/moe/side_by_side.cuh"
#include "kernels/moe_up/epilogue.cuh"
#include "kernels/moe_up/stage.hpp"

namespace tilebook::moe_up {
namespace {

Status launch_in_bands(const Arguments& args, cudaStream_t stream, int band) {
  return moe::hopper::launch_wide(args.product, args.columns(), Epilogue::of(args), stream, band);
}

Status launch(const Arguments& args, cudaStream_t stream) {
  return launch_in_bands(args, stream, moe::kUsualBand);
}

const Stage kStage({
    .title = "Hopper: persistent, with wide tiles",
    .parent = "04_fused",
    .limits = {moe::kAlignedBf16},
    .launch = launch,
    .configurations = moe::hopper::bands<Stage, launch_in_bands, 256>,
});

}  // namespace
}  // namespace tilebook::moe_up
