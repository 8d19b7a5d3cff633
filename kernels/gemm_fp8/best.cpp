// The public entry. It has no kernel of its own.

#include "kernels/best.hpp"
#include "kernels/gemm_fp8/stage.hpp"

namespace tilebook::gemm_fp8 {

Status best(const Arguments& args, cudaStream_t stream) {
  const tuning::Dimensions shape = {
      {"m", args.m},
      {"n", args.n},
      {"k", args.k},
      {"a_type", args.a_type == narrow::Fp8::kE4m3 ? "e4m3" : "e5m2"},
      {"scaling", args.scaling == Scaling::kTensor ? "tensor" : "block"},
      {"accumulation", args.accumulation == Accumulation::kFast ? "fast" : "promoted"}};
  return launch_best<Stage>(
      "gemm_fp8", shape,
      {"06_blackwell", "04_hopper", "05_promoted", "03_widened", "02_register_tiles"}, args,
      stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm_fp8
