// The public entry: the first stage of a list that fits the card and the arguments.

#include "kernels/best.hpp"
#include "kernels/moe_layer/stage.hpp"

namespace tilebook::moe_layer {

Status best(const Arguments& args, cudaStream_t stream) {
  return launch_best<Stage>({"04_sectors", "03_bulk_copies", "02_sorted"}, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::moe_layer
