// The problem definition of moe_layer.

#include "reference/moe_layer.hpp"

#include <numeric>

#include "chapters/08_moe/problem.hpp"
#include "chapters/runner/problem/parallel.hpp"
#include "kernels/moe_layer/stage.hpp"
#include "reference/gemm.hpp"

namespace tilebook::runner::grouped {
namespace {

using reference::Matrix;

enum Place : uint8_t { kTokens, kLogits, kUp, kDown, kResult, kScratch };

moe_layer::Arguments arguments(const Shape& shape, const Buffers& buffers) {
  const auto size = [&](const char* name) { return static_cast<int>(shape[name]); };
  return {.x = static_cast<const bf16*>(buffers[kTokens]),
          .logits = static_cast<const float*>(buffers[kLogits]),
          .up = static_cast<const bf16*>(buffers[kUp]),
          .down = static_cast<const bf16*>(buffers[kDown]),
          .y = static_cast<bf16*>(buffers[kResult]),
          .experts = size("experts"),
          .tokens = size("tokens"),
          .hidden = size("hidden"),
          .inner = size("inner"),
          .top_k = size("top_k"),
          .activation = activation_of(shape),
          .margin = std::stoi(shape.choice("margin")),
          .workspace = buffers[kScratch],
          .workspace_bytes = SIZE_MAX};
}

moe_layer::Arguments sizes_of(const Shape& shape) {
  return arguments(shape, Buffers(kScratch + 1));
}

std::vector<TensorSpec> tensors(const Shape& shape) {
  const moe_layer::Arguments a = sizes_of(shape);
  const int64_t experts = a.experts;
  return {{"x", Role::kInput, DataType::kBf16, a.tokens, a.hidden},
          {"logits", Role::kInput, DataType::kF32, a.tokens, experts},
          {"up", Role::kInput, DataType::kBf16, experts * a.activation.columns(a.inner), a.hidden},
          {"down", Role::kInput, DataType::kBf16, experts * a.hidden, a.inner},
          {"y", Role::kOutput, DataType::kBf16, a.tokens, a.hidden},
          workspace_of(moe_layer::workspace_bytes(a))};
}

Cost cost(const Shape& shape) {
  const moe_layer::Arguments a = sizes_of(shape);
  double bytes = 0;
  for (const TensorSpec& spec : tensors(shape))
    bytes += spec.role == Role::kWorkspace ? 0 : static_cast<double>(spec.bytes());
  return {.flops = 2.0 * a.tokens * a.top_k * a.hidden * (a.activation.columns(a.inner) + a.inner),
          .bytes = bytes};
}

// Whole logits have many ties, and zeros of both signs. Skewed ones send every token to one expert.
void alter(const Shape& shape, const TensorSpec& spec, HostTensor& tensor) {
  if (spec.name == "up" || spec.name == "down") shrink_weights(spec, tensor);
  const std::string& logits = shape.choice("logits");
  for (int64_t i = 0; spec.name == "logits" && i < spec.rows * spec.cols; ++i) {
    uint8_t* at = &tensor[i * sizeof(float)];
    const float x = element_at(spec.type, at);
    if (logits == "whole") set_element(spec.type, at, std::round(x));
    if (logits == "skewed" && i % spec.cols == spec.cols / 2) set_element(spec.type, at, x + 100);
  }
}

// Most of the time goes into decoding weights, so the cores divide the experts between them.
Matrix layer_in_shares(const Matrix& x, const Matrix& weights, const reference::Expert& expert) {
  std::vector<Matrix> shares(std::min<int64_t>(weights.cols(), 16));
  in_parallel(std::ssize(shares), [&](int64_t share) {
    const auto own = Eigen::seq(share, weights.cols() - 1, std::ssize(shares));
    Matrix masked = Matrix::Zero(weights.rows(), weights.cols());
    masked(Eigen::indexing::all, own) = weights(Eigen::indexing::all, own);
    shares[share] = reference::moe_layer(x, masked, expert);
  });
  for (size_t i = 1; i < shares.size(); ++i) shares[0] += shares[i];
  return shares[0];
}

// The layer, on the requested tokens, with the experts that `make(up, gating, down)` gives.
template <class Make>
std::vector<double> layer(const ReferenceRequest& request, Make make) {
  const moe_layer::Arguments a = sizes_of(request.shape);
  const auto input = [&](Place place, int64_t cols) {
    return products::plain(request.inputs[place],
                           place == kLogits ? DataType::kF32 : DataType::kBf16, cols);
  };
  const auto first = [](int count) {
    std::vector<int64_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  };
  const auto [gates, values] = columns_of(a.activation, first(a.inner));
  const int n = a.activation.columns(a.inner);
  const Matrix y =
      layer_in_shares(input(kTokens, a.hidden)(request.rows),
                      reference::route(input(kLogits, a.experts)(request.rows), a.top_k),
                      make({of_each_expert(input(kUp, a.hidden), n, gates),
                            of_each_expert(input(kUp, a.hidden), n, values)},
                           gating_of(request.shape),
                           of_each_expert(input(kDown, a.inner), a.hidden, first(a.hidden))));
  return {y.data(), y.data() + y.size()};
}

std::vector<double> expected_rows(const ReferenceRequest& request) {
  return layer(request, reference::feed_forward);
}

// An expert's activations are rounded to bf16, and so is its output. The first are many errors of
// either sign, which grow with the root of the sum of their squares: three times that is 7 sigma.
reference::Expert error_of_expert(const reference::Paired<reference::Experts>& up,
                                  const reference::Gating& gating, const reference::Experts& down) {
  return [=](int expert, const Matrix& x) -> Matrix {
    const reference::Paired<Matrix> sums{reference::gemm(x, up.gate(expert)),
                                         reference::gemm(x, up.value(expert))};
    const Matrix middle = activate(gating, sums, Eigen::VectorXd::Ones(x.rows()));
    const double rounding = rounding_error(DataType::kBf16);
    const Matrix each = rounding * middle.cwiseAbs() +
                        kTanhError / 2 * sums.gate.cwiseProduct(sums.value).cwiseAbs();
    const Matrix weights = down(expert);
    return rounding * reference::gemm(middle, weights).cwiseAbs() +
           3 * reference::gemm(each.cwiseAbs2(), weights.cwiseAbs2()).cwiseSqrt();
  };
}

std::vector<double> slack(const ReferenceRequest& request, bool /*unfused*/) {
  return layer(request, error_of_expert);
}

std::vector<Dimension> layer_dimensions() {
  std::vector<Dimension> all = sizes();
  all.insert(all.end(),
             {{"top_k", 2, moe_layer::kMaxTopK},
              {.name = "logits", .fallback = "normal", .choices = {"normal", "whole", "skewed"}},
              activations(),
              off_by_default("clamp"),
              margins()});
  return all;
}

const Shapes kShapes{
    .check =
        {
            "1x1x1x1x1",    // The least there is.
            "5x11x19x7x3",  // Odd, so that no row is aligned.
            "4x9x32x24x2,logits=whole,activation=geglu,clamp=yes",
            "3x13x16x8x1,logits=skewed,activation=relu2",  // Every token to one expert.
        },
    .check_fast =
        {
            "5x170x144x72x3",         // Several tiles for an expert.
            "40x3x16x8x32,margin=2",  // Every lane has a choice, and some lanes two experts.
            "2x3x4112x8x2",           // A row of several pieces.
        },
    .check_on_gpu = {"37x3000x592x648x4"},
    .bench = {"8x16384x7168x2048x2", "32x8192x2880x2880x4", "128x8192x2048x768x8",
              "128x8192x2048x768x8,activation=geglu,clamp=yes,margin=8", "4x256x512x256x2"},
    .bench_slow = "4x256x512x256x2",
    .explain = "4x256x256x128x2",
    .explain_slow = "4x64x64x64x2",
};

const Registered<Op> kOp({
    .name = "moe_layer",
    .dimensions = layer_dimensions(),
    .shapes = kShapes,
    .tensors = tensors,
    .cost = cost,
    .reference = expected_rows,
    .tolerance = products::tolerance,
    .slack = slack,
    .stages = ladder<moe_layer::Stage, tensors, arguments>,
    .alter = alter,
});

}  // namespace
}  // namespace tilebook::runner::grouped
