/// @file
/// The arithmetic of the activations, forwards and backwards.
#pragma once

#include "kernels/moe/activation.hpp"
#include "kernels/ptx/special.cuh"

namespace tilebook::moe {

// [gated]
/// SwiGLU or GeGLU. SiLU and GELU are both g (1 + tanh(a g + b g^3)) / 2, so one code serves.
struct Gated {
  float linear;  ///< That a.
  float cubic;   ///< That b.
  float limit;   ///< As in Activation.

  /// Takes the numbers from a gated `activation`.
  __device__ explicit Gated(Activation activation)
      : linear(activation.kind == Activation::Kind::kSwiglu ? 0.5F : 0.7978845608F),
        cubic(activation.kind == Activation::Kind::kSwiglu ? 0 : 0.0356774081F),
        limit(activation.limit) {}

  /// The activation.
  __device__ float operator()(float gate, float value) const {
    const float g = capped(gate);
    return g * share_of(g) * clamped(value);
  }

  /// Its derivatives by the gate and by the value, each times `outer`. A clamp passes none.
  [[nodiscard]] __device__ float2 backwards(float gate, float value, float outer) const {
    const float g = capped(gate);
    const float share = share_of(g);
    // The derivative of tanh's argument, doubled, is 2 a + 6 b g^2.
    const float slope =
        fmaf(fmaf(-share, share, share) * g, fmaf(6, factor_of(g), -4 * linear), share);
    // A choice of the whole product would become a branch, and elements could not overlap.
    return {(gate > limit ? 0 : outer) * slope * clamped(value),
            (fabsf(value) > limit ? 0 : outer) * g * share};
  }

 private:
  // a + b g^2. Not g * g first: that can overflow, and SiLU's b of 0 would then make a NaN.
  [[nodiscard]] __device__ float factor_of(float g) const { return fmaf(cubic * g, g, linear); }
  [[nodiscard]] __device__ float share_of(float g) const {
    return fmaf(ptx::tanh_approx(g * factor_of(g)), 0.5F, 0.5F);
  }
  // [gated]

  // Not fminf(), which would turn a NaN into the limit.
  [[nodiscard]] __device__ float capped(float x) const { return x > limit ? limit : x; }
  [[nodiscard]] __device__ float clamped(float x) const {
    return fabsf(x) > limit ? copysignf(limit, x) : x;
  }
};

/// The square of a ReLU.
struct Relu2 {
  float limit;  ///< As in Activation.

  /// The activation.
  __device__ float operator()(float gate) const {
    const float g = gate > limit ? limit : gate;
    return g < 0 ? 0 : g * g;
  }

  /// Its derivative, times `outer`.
  [[nodiscard]] __device__ float backwards(float gate, float outer) const {
    return gate < 0 || gate > limit ? 0 : 2 * gate * outer;
  }
};

}  // namespace tilebook::moe
