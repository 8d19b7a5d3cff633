/// @file
/// The activations of an expert, and where their gates and values lie.
#pragma once

#include <cmath>

#include "kernels/numbers.hpp"

namespace tilebook::moe {

/// What becomes of an expert's sums. GeGLU's derivative may be NaN if a gate's square overflows.
struct Activation {
  /// The function.
  enum class Kind : uint8_t {
    kSwiglu,  ///< SiLU of a gate, times a value.
    kGeglu,   ///< GELU, in its tanh form, of a gate, times a value.
    kRelu2,   ///< The square of the ReLU of a gate. It has no value.
  };

  Kind kind = Kind::kSwiglu;  ///< See Kind.
  float limit = INFINITY;     ///< Gates are first clamped from above to this, and values both ways.

  // [pairs]
  /// Gates and values alternate in runs of this many, which is the width of a tensor core's
  /// fragment. So whichever thread holds a gate holds its value too.
  static constexpr int kRun = 8;

  /// Whether it has values.
  [[nodiscard]] __host__ __device__ constexpr bool is_gated() const { return kind != Kind::kRelu2; }

  /// The sums that `inner` features take. The last runs are padded.
  [[nodiscard]] __host__ __device__ constexpr int columns(int inner) const {
    return is_gated() ? 2 * kRun * ceil_div(inner, kRun) : inner;
  }

  /// The column of a feature's gate. That of its value is kRun further.
  [[nodiscard]] __host__ __device__ constexpr int gate_of(int feature) const {
    return is_gated() ? feature + feature / kRun * kRun : feature;
  }
  // [pairs]
};

}  // namespace tilebook::moe
