// The public entry. It has no kernel of its own.

#include "kernels/best.hpp"
#include "kernels/gemm_sparse/stage.hpp"

namespace tilebook::gemm_sparse {

Status best(const Arguments& args, cudaStream_t stream) {
  const tuning::Dimensions shape = {{"m", args.m}, {"n", args.n}, {"k", args.k}};
  return launch_best<Stage>("gemm_sparse", shape, {"03_hopper", "02_tensor_cores", "01_naive"},
                            args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm_sparse
