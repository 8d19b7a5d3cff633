/// @file
/// The names under which `tilebook tune` saves what it finds for a grouped product.
#pragma once

#include <algorithm>

#include "kernels/best.hpp"
#include "kernels/moe/activation.hpp"
#include "kernels/moe/product.hpp"

namespace tilebook::moe {

/// That of a format.
inline const char* name_of(Format format) {
  constexpr const char* kNames[] = {"bf16", "f32", "mxfp8", "nvfp4", ""};
  return kNames[std::min(static_cast<int>(format), 4)];
}

/// That of an activation.
inline const char* name_of(Activation::Kind kind) {
  constexpr const char* kNames[] = {"swiglu", "geglu", "relu2", ""};
  return kNames[std::min(static_cast<int>(kind), 3)];
}

/// That of an option which is on or off.
inline const char* name_of(bool is_on) { return is_on ? "yes" : "no"; }

/// Whether Hopper's consumers should take turns at a product of `n` columns. A hidden epilogue pays
/// for smaller tiles only if the sums are short, and an SM has another tile to hide it behind.
inline bool should_take_turns(const Product& p, int n) {
  constexpr int kManyTiles = 256;  // About two for each SM.
  return p.hidden <= 2048 && int64_t{p.groups.tokens / kSlab} * (n / kSlab) > kManyTiles;
}

/// Queues what `tune` saved for `op`, or else the first stage that fits. The host cannot know the
/// offsets, so it takes any for `routing=uneven`.
/// @param options are the op's own dimensions.
template <class Stage>
Status launch_best(std::string_view op, const Product& p, StageNames fastest_first,
                   const typename Stage::Arguments& args, cudaStream_t stream,
                   const auto&... options) {
  const tuning::Dimensions shape = {
      {"experts", p.groups.experts},
      {"tokens", p.groups.tokens},
      {"hidden", p.hidden},
      {"inner", p.inner},
      {"routing", p.groups.offsets != nullptr ? "uneven" : "equal"},
      {"input", name_of(p.input)},
      {"output", name_of(p.y.format)},
      {"transposed", name_of(p.y.transposed != nullptr)},
      {"margin", std::to_string(p.margin)},
      {options.first, name_of(options.second)}...,
  };
  return tilebook::launch_best<Stage>(op, shape, fastest_first, args, stream);
}

}  // namespace tilebook::moe
