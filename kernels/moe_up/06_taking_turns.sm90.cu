// Held back by: the epilogue, during which the tensor cores wait.
// The change: the sixth grouped product. One warpgroup activates and quantises while the other
//   multiplies.
// Should move: tensor-core busy time, up where `hidden` is short; bytes fetched, up by half.

#include "kernels/moe/in_turns.cuh"
#include "kernels/moe_up/epilogue.cuh"
#include "kernels/moe_up/stage.hpp"

namespace tilebook::moe_up {
namespace {

Status launch_in_bands(const Arguments& args, cudaStream_t stream, int band) {
  return moe::hopper::launch<moe::hopper::InTurns>(args.product, args.columns(), Epilogue::of(args),
                                                   stream, band);
}

Status launch(const Arguments& args, cudaStream_t stream) {
  return launch_in_bands(args, stream, moe::kUsualBand);
}

const Stage kStage({
    .title = "Two consumers take turns",
    .parent = "05_hopper",
    .limits = {moe::kAlignedBf16},
    .launch = launch,
    .configurations = moe::hopper::bands<Stage, launch_in_bands, 128>,
});

}  // namespace
}  // namespace tilebook::moe_up
