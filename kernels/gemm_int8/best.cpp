// The public entry. It has no kernel of its own.

#include "kernels/best.hpp"
#include "kernels/gemm_int8/stage.hpp"

namespace tilebook::gemm_int8 {

Status best(const Arguments& args, cudaStream_t stream) {
  const tuning::Dimensions shape = {{"m", args.m}, {"n", args.n}, {"k", args.k}};
  return launch_best<Stage>("gemm_int8", shape,
                            {"04_hopper", "03_tensor_cores", "02_register_tiles"}, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm_int8
