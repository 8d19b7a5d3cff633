/// @file
/// The public entry of an op whose stages have one order of speed on every card.
#pragma once

#include "kernels/stage.hpp"
#include "kernels/tuning.hpp"

namespace tilebook {

/// Checks `args`, and queues the first of the stages that fits them and the current card.
template <class Stage>
Status launch_best(StageNames fastest_first, const typename Stage::Arguments& args,
                   cudaStream_t stream) {
  if (Status valid = Stage::admit_any(args); !valid.ok()) return valid;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  return Stage::launch_first_fit(fastest_first, card, args, stream);
}

/// The same, unless `tilebook tune` has saved something for `op` at this shape.
template <class Stage>
Status launch_best(std::string_view op, tuning::Dimensions shape, StageNames fastest_first,
                   const typename Stage::Arguments& args, cudaStream_t stream) {
  if (Status valid = Stage::admit_any(args); !valid.ok()) return valid;
  Card card;
  if (const cudaError_t error = query(card); error != cudaSuccess) return error;
  if (const auto tuned = tuning::launch<Stage>(op, shape, card, args, stream)) return *tuned;
  return Stage::launch_first_fit(fastest_first, card, args, stream);
}

}  // namespace tilebook
