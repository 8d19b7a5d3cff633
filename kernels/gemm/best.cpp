// The public entry. It has no kernel of its own: it picks the fastest stage that the card can run
// and whose limits the arguments meet, unless `./tilebook tune` has found something faster.

#include "kernels/gemm/stage.hpp"
#include "kernels/tuning.hpp"

namespace tilebook::gemm {
namespace {

// Whether the persistent stages would have at most one tile for each SM, or half-empty tiles.
bool is_small(const Arguments& args, const Card& card) {
  const int64_t tiles = int64_t{ceil_div(args.m, 128)} * ceil_div(args.n, 256);
  return tiles <= card.sms || args.m <= 128 || args.n <= 128;
}

}  // namespace

Status best(const Arguments& args, cudaStream_t stream) {
  if (Status valid = Limits{}.admit(args); !valid.ok()) return valid;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;

  const tuning::Dimensions shape = {{"m", args.m}, {"n", args.n}, {"k", args.k}};
  if (const auto tuned = tuning::launch<Stage>("gemm", shape, card, args, stream)) return *tuned;

  const StageNames fastest_first = {
      "22_launch_control", is_small(args, card) ? "17_split_k" : "16_tile_widths",
      "12_persistent",  // Rows of C need not be aligned.
      "08_cp_async",    // Needs no Hopper card.
      "07_swizzle",     // Nothing need be aligned.
      "05_warp_tiles",  // Needs no bf16 tensor cores.
  };
  return Stage::launch_first_fit(fastest_first, card, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm
