// The public entry: the first stage of a list that fits the card and the arguments, unless
// `./tilebook tune` has found something faster.

#include "kernels/moe/choice.hpp"
#include "kernels/moe_dact/stage.hpp"

namespace tilebook::moe_dact {

Status best(const Arguments& args, cudaStream_t stream) {
  // This epilogue is so long that only the longest sums do better on wide tiles.
  const bool is_long = args.product.hidden > 4096;
  const StageNames fastest_first = {
      "07_block_scaled", "06_blackwell", is_long ? "04_hopper" : "05_taking_turns",
      "03_fused",  // Takes every format and alignment.
      "01_naive",  // Needs no tensor cores.
  };
  return moe::launch_best<Stage>("moe_dact", args.product, fastest_first, args, stream,
                                 std::pair{"activation", args.activation.kind},
                                 std::pair{"clamp", std::isfinite(args.activation.limit)},
                                 std::pair{"token_scale", args.token_scale != nullptr});
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::moe_dact
