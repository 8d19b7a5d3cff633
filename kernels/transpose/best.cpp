// The public entry. It has no kernel of its own: it picks the fastest stage that the card can run
// and whose limits the arguments meet.

#include "kernels/best.hpp"
#include "kernels/transpose/stage.hpp"

namespace tilebook::transpose {

Status best(const Arguments& args, cudaStream_t stream) {
  return launch_best<Stage>({"07_sectors", "06_tma", "05_vectorised", "03_padded"}, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::transpose
