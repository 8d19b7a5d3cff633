// The public entry: the first stage of a list that fits the card and the arguments, unless
// `./tilebook tune` has found something faster.

#include "kernels/gemm_w4a16/plan.hpp"
#include "kernels/tuning.hpp"

namespace tilebook::gemm_w4a16 {

Status best(const Arguments& args, cudaStream_t stream) {
  if (Status valid = Limits{}.admit(args); !valid.ok()) return valid;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  const tuning::Dimensions shape = {{"m", args.m}, {"n", args.n}, {"k", args.k}};
  if (const auto tuned = tuning::launch<Stage>("gemm_w4a16", shape, card, args, stream))
    return *tuned;

  const StageNames fastest_first = {
      choose_settings(args, card, /*splits=*/{1, 2, 4}).splits > 1 ? "04_cluster" : "03_ring",
      "02_mma",    // Needs no Hopper card, and no aligned rows.
      "01_naive",  // Needs no bf16 tensor cores.
  };
  return Stage::launch_first_fit(fastest_first, card, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm_w4a16
