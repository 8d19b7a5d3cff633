// The public entry: the first stage of a list that fits the card and the arguments, unless
// `./tilebook tune` has found something faster.

#include "kernels/grouped_gemm/stage.hpp"
#include "kernels/moe/choice.hpp"

namespace tilebook::grouped_gemm {

Status best(const Arguments& args, cudaStream_t stream) {
  // Two SMs share 256 tokens, which small experts do not have.
  const bool is_large = args.groups.tokens / 2 / moe::kSlab >= args.groups.experts;
  const StageNames fastest_first = {
      is_large ? "08_two_sms" : "07_blackwell",
      "08_two_sms",  // Takes quantised inputs.
      moe::should_take_turns(args, args.inner) ? "06_taking_turns" : "05_persistent",
      "06_taking_turns",  // Can quantise.
      "04_offsets",       // Takes every format and alignment.
      "01_naive",         // Needs no tensor cores.
  };
  return moe::launch_best<Stage>("grouped_gemm", args, fastest_first, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::grouped_gemm
