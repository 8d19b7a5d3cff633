// The public entry. It has no kernel of its own.

#include "kernels/best.hpp"
#include "kernels/gemm_tf32/stage.hpp"

namespace tilebook::gemm_tf32 {

Status best(const Arguments& args, cudaStream_t stream) {
  const tuning::Dimensions shape = {
      {"m", args.m}, {"n", args.n}, {"k", args.k}, {"values", "fp32"}};
  return launch_best<Stage>("gemm_tf32", shape,
                            {"04_hopper", "03_tensor_cores", "02_register_tiles"}, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm_tf32
