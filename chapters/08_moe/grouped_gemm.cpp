// The problem definition of grouped_gemm.

#include "chapters/08_moe/expected.hpp"
#include "kernels/grouped_gemm/stage.hpp"

namespace tilebook::runner::grouped {
namespace {

Estimate sums(const Operands& tokens, const Shape& /*shape*/, Indices columns, bool /*unfused*/) {
  const reference::Matrix y = reference::grouped_gemm(
      tokens.x, tokens.weights({columns.begin(), columns.end()}), tokens.offsets);
  return {y, tokens.error_of(y, /*stored=*/false)};
}

struct Definition {
  using Stage = grouped_gemm::Stage;

  static Problem problem(const Shape& shape) {
    const auto inner = static_cast<int>(shape["inner"]);
    return {shape, inner, inner};
  }
  static std::vector<TensorSpec> specs(const Problem& problem) { return problem.tensors(); }
  static Results results_for(size_t /*output*/) { return sums; }
  static grouped_gemm::Arguments arguments(const Shape& shape, const Buffers& buffers) {
    return problem(shape).in(buffers);
  }
};

const Shapes kShapes{
    .check =
        {
            "1x1x1x1",                    // The least there is.
            "3x35x19x79,routing=ragged",  // Odd, so that no row is aligned.
            "4x130x8x24,routing=gaps",    // 0, 1, 129 and 0 tokens.
            "3x21x16x41,routing=equal,output=f32",
            "2x34x8x35,routing=equal,output=nvfp4,transposed=yes",
            "3x129x16x96,routing=single,output=mxfp8,transposed=yes",
            "3x20x48x40,input=mxfp8",
            "2x18x96x24,input=nvfp4,output=mxfp8",
        },
    .check_fast =
        {
            "3x700x584x264,routing=ragged",  // Twice round the ring, and tiles of both kinds of
                                             // pair.
            "70x150x24x16,routing=ragged",   // A third round of the walk.
            "2x520x72x328,routing=equal,output=f32,margin=2",
            "5x600x40x264,routing=ragged,output=nvfp4,transposed=yes",
            "2x520x584x128,routing=equal",  // Narrower tiles.
            "1x2200x8x136",                 // More than one band.
            "3x420x1552x264,routing=ragged,input=mxfp8",
            "3x420x800x136,routing=ragged,input=nvfp4,output=f32",
        },
    // Several tiles for each persistent block of a real card.
    .check_on_gpu = {"37x9000x584x1288,routing=ragged",
                     "37x9000x584x1288,routing=ragged,output=mxfp8,transposed=yes,margin=16"},
    .bench = {"8x32768x7168x4096", "32x32768x2880x5760", "128x65536x2048x1536",
              "8x16384x2048x64,routing=equal", "4x8192x2048x256,routing=equal",
              "128x65536x2048x1536,routing=equal", "128x65536x2048x1536,output=f32",
              "128x65536x2048x1536,output=mxfp8", "128x65536x2048x1536,output=nvfp4",
              "128x65536x2048x1536,margin=8", "128x65536x2048x1536,input=mxfp8",
              "128x65536x2048x1536,input=nvfp4"},
    .bench_slow = "4x8192x2048x256,routing=equal",
    .explain = "4x1024x256x512",
    .explain_slow = "2x256x64x128,routing=equal",
};

const Registered<Op> kOp(OpOf<Definition>::named("grouped_gemm",
                                                 dimensions({"bf16", "f32", "mxfp8", "nvfp4"}),
                                                 kShapes));

}  // namespace
}  // namespace tilebook::runner::grouped
