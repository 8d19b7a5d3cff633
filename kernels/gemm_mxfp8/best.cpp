// The public entry: the first stage of a list that fits the card and the arguments.

#include "kernels/best.hpp"
#include "kernels/gemm_mxfp8/stage.hpp"

namespace tilebook::gemm_mxfp8 {

Status best(const Arguments& args, cudaStream_t stream) {
  const StageNames fastest_first = {
      args.m > 128 ? "03_two_sms" : "02_scales_in_tmem",  // Or the second SM would have no rows.
      "01_naive",                                         // Needs no Blackwell card.
  };
  return launch_best<Stage>(fastest_first, args, stream);
}

namespace {

const Stage kStage({
    .title = "The fastest stage for the card and the shape",
    .slow = true,  // On any card but Blackwell it is the naive one.
    .launch = best,
});

}  // namespace
}  // namespace tilebook::gemm_mxfp8
