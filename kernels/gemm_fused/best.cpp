// The public entry: the first stage of a list that fits the card and the arguments, unless
// `./tilebook tune` has found something faster.

#include "kernels/gemm_fused/stage.hpp"
#include "kernels/tuning.hpp"

namespace tilebook::gemm_fused {
namespace {

std::optional<Status> launch_tuned(const Arguments& args, const Card& card, cudaStream_t stream) {
  constexpr const char* kEpilogues[] = {"none", "relu", "gelu", "silu"};  // By Activation.
  constexpr const char* kScales[] = {"none", "row", "col", "both"};
  const int scales = (args.row_scale != nullptr ? 1 : 0) + (args.col_scale != nullptr ? 2 : 0);
  const tuning::Dimensions shape = {
      {"m", args.m},
      {"n", args.n},
      {"k", args.k},
      {"epilogue", kEpilogues[static_cast<int>(args.activation)]},
      {"bias", args.bias != nullptr ? "yes" : "no"},
      {"scale", kScales[scales]},
      {"residual", args.residual != nullptr ? "yes" : "no"},
      {"dtype", args.type == Type::kF16 ? "f16" : "bf16"},
  };
  return tuning::launch<Stage>("gemm_fused", shape, card, args, stream);
}

// Taking turns hides the whole epilogue, but its tiles are half the size. That pays when k is
// short, and when only tiles of that size fill the card in one wave.
bool should_take_turns(const Arguments& args, const Card& card) {
  const int64_t tiles = int64_t{ceil_div(args.m, 128)} * ceil_div(args.n, 128);
  if (tiles <= card.sms) return 2 * tiles > card.sms;
  return args.k <= 1024;
}

}  // namespace

Status best(const Arguments& args, cudaStream_t stream) {
  if (Status valid = Limits{}.admit(args); !valid.ok()) return valid;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  if (const auto tuned = launch_tuned(args, card, stream)) return *tuned;

  const StageNames fastest_first = {
      "06_blackwell",
      should_take_turns(args, card) ? "05_taking_turns" : "04_hopper",
      "03_fused",  // Needs no Hopper card.
      "01_naive",  // Needs no bf16 tensor cores.
  };
  return Stage::launch_first_fit(fastest_first, card, args, stream);
}

namespace {

const Stage kStage({.title = "The fastest stage for the card and the shape", .launch = best});

}  // namespace
}  // namespace tilebook::gemm_fused
