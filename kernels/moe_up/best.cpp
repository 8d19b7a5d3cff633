// The public entry: the first stage of a list that fits the card and the arguments, unless
// `./tilebook tune` has found something faster.

#include "kernels/moe/choice.hpp"
#include "kernels/moe_up/stage.hpp"

namespace tilebook::moe_up {

Status best(const Arguments& args, cudaStream_t stream) {
  const bool takes_turns = moe::should_take_turns(args.product, args.columns());
  const StageNames fastest_first = {
      "08_block_scaled", "07_blackwell", takes_turns ? "06_taking_turns" : "05_hopper",
      "04_fused",  // Takes every format and alignment.
      "01_naive",  // Needs no tensor cores.
  };
  return moe::launch_best<Stage>("moe_up", args.product, fastest_first, args, stream,
                                 std::pair{"activation", args.activation.kind},
                                 std::pair{"clamp", std::isfinite(args.activation.limit)},
                                 std::pair{"token_scale", args.token_scale != nullptr},
                                 std::pair{"bias", args.bias != nullptr},
                                 std::pair{"keep", args.preactivation != nullptr});
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::moe_up
