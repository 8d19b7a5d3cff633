// What the public entries of the grouped products promise beyond their check shapes.

#include <climits>

#include "kernels/grouped_gemm/stage.hpp"
#include "kernels/moe_up/stage.hpp"
#include "kernels/quantize/quantize.hpp"
#include "tests/kernels/entry.hpp"

namespace tilebook {
namespace {

using moe::Format;
using Bytes = std::vector<uint8_t>;

constexpr uint8_t kUntouched = 0xa5;
constexpr int kCards[] = {75, 80, 90, 100};

// An allocation of its own, so that the simulator sees any access beyond it.
struct Buffer {
  uint8_t* data = nullptr;
  size_t size;

  explicit Buffer(size_t bytes, const void* from = nullptr) : size(bytes) {
    REQUIRE(cudaMalloc(reinterpret_cast<void**>(&data), size) == cudaSuccess);
    REQUIRE((from != nullptr ? cudaMemcpy(data, from, size, cudaMemcpyDefault)
                             : cudaMemset(data, kUntouched, size)) == cudaSuccess);
  }

  [[nodiscard]] Bytes bytes() const {
    Bytes now(size);
    REQUIRE(cudaMemcpy(now.data(), data, size, cudaMemcpyDefault) == cudaSuccess);
    return now;
  }
};

template <class T>
T* on_card(const std::vector<T>& values) {
  return reinterpret_cast<T*>(Buffer(values.size() * sizeof(T), values.data()).data);
}

// Its sums are whole numbers, so every stage gives the same bits.
moe::Product product(const std::vector<int>& offsets, int tokens, int hidden, int inner, int n) {
  const int experts = static_cast<int>(offsets.size());
  return {.x = {WholeNumbers<bf16>(tokens * hidden, 0, 1).device},
          .w = {WholeNumbers<bf16>(experts * n * hidden, 0, 2).device},
          .groups = {on_card(offsets), experts, tokens},
          .hidden = hidden,
          .inner = inner};
}

Bytes result_of(moe::Product p) {
  const Buffer y(sizeof(bf16) * p.groups.tokens * p.inner);
  p.y.data = y.data;
  const Status status = grouped_gemm::best(p, nullptr);
  REQUIRE_MESSAGE(status.ok(), status.message());
  return y.bytes();
}

TEST_CASE("rows after the last offset are left alone, and bad offsets are clamped") {
  for (const int capability : kCards) {
    INFO(capability);
    const WatchedCard card(capability);
    const auto with = [](const std::vector<int>& offsets) {
      return result_of(product(offsets, 150, 8, 16, 16));
    };
    const Bytes whole = with({20, 20, 150});
    Bytes shorter = whole;
    std::fill(shorter.begin() + 41L * 16 * 2, shorter.end(), kUntouched);
    CHECK(with({20, 20, 41}) == shorter);
    CHECK(with({0, 0, 0}) == Bytes(whole.size(), kUntouched));
    CHECK(with({20, 7, INT_MAX}) == whole);
    CHECK(with({INT_MIN, 400, -1}) == with({0, 150, 150}));
    CHECK(whole != with({0, 150, 150}));
  }
}

TEST_CASE("a margin leaves that many SMs without a block, and changes no result") {
  struct Blocks : WatchedCard {
    using WatchedCard::WatchedCard;
    int count = 0;
    void launch_started(const sim::Launch& launch) override {
      count = static_cast<int>(launch.grid.count());
    }
  };
  for (const int capability : {90, 100}) {
    Blocks card(capability);
    sim::Device::instance().card.sms = 6;
    moe::Product p = product({900, 901, 2700}, 2700, 8, 8, 8);
    const Bytes in_turn = result_of(p);
    const Buffer tickets(moe::kWorkspaceBytes);
    p.workspace = tickets.data;
    p.workspace_bytes = tickets.size;
    for (const auto& [margin, blocks] : {std::pair{0, 6}, {2, 4}, {3, 2}, {100, 2}}) {
      p.margin = margin;
      CHECK(result_of(p) == in_turn);
      CHECK(card.count == blocks);
      CHECK(tickets.bytes()[0] > 0);   // They were drawn from the counter,
      CHECK(tickets.bytes()[1] == 0);  // which had been cleared.
    }
  }
}

// The tensors of a quantised matrix and its transpose.
struct Quantised {
  Buffer codes;
  Buffer scales;
  Buffer transposed;
  Buffer transposed_scales;
  Buffer amax{sizeof(float)};

  Quantised(Format format, int rows, int cols)
      : codes(size_t{1} * rows * row_bytes(format, cols)),
        scales(narrow::ScaleTiles(rows, cols, block_of(format)).bytes()),
        transposed(size_t{1} * cols * row_bytes(format, rows)),
        transposed_scales(narrow::ScaleTiles(cols, rows, block_of(format)).bytes()) {}

  [[nodiscard]] std::vector<Bytes> all() const {
    return {codes.bytes(), scales.bytes(), transposed.bytes(), transposed_scales.bytes(),
            amax.bytes()};
  }
};

TEST_CASE("a quantised result is, to the bit, what quantize makes of the bf16 one") {
  constexpr int kTokens = 128;
  constexpr int kInner = 72;
  for (const int capability : kCards) {
    for (const Format format : {Format::kMxfp8, Format::kNvfp4}) {
      INFO(capability, " ", static_cast<int>(format));
      const WatchedCard card(capability);
      const float* scale = format == Format::kNvfp4 ? on_card<float>({0.01F}) : nullptr;
      moe_up::Arguments args{product({kTokens}, kTokens, 16, kInner, 2 * kInner)};
      const Buffer wide(sizeof(bf16) * kTokens * kInner);
      args.product.y.data = wide.data;
      REQUIRE(moe_up::best(args, nullptr).ok());
      const Quantised apart(format, kTokens, kInner);
      REQUIRE(quantize::best(
                  {reinterpret_cast<bf16*>(wide.data),
                   kTokens,
                   kInner,
                   format == Format::kMxfp8 ? quantize::Format::kMxfp8 : quantize::Format::kNvfp4,
                   scale,
                   {apart.codes.data, apart.scales.data},
                   {apart.transposed.data, apart.transposed_scales.data},
                   reinterpret_cast<float*>(apart.amax.data)},
                  nullptr)
                  .ok());

      const Quantised fused(format, kTokens, kInner);
      args.product.y = {format,
                        fused.codes.data,
                        fused.scales.data,
                        fused.transposed.data,
                        fused.transposed_scales.data,
                        scale,
                        reinterpret_cast<float*>(fused.amax.data)};
      REQUIRE(moe_up::best(args, nullptr).ok());
      CHECK(fused.all() == apart.all());
    }
  }
}

TEST_CASE("a gate whose square overflows goes through SiLU and GELU as it is") {
  using Kind = moe::Activation::Kind;
  constexpr int kRun = moe::Activation::kRun;
  constexpr float kGate = 0x1p70F;
  // One token picks each row's first weight: the gates are of either sign, and the values 1.
  std::vector<bf16> token(8, 0.0F);
  token[0] = 1.0F;
  std::vector<bf16> weights(2 * kRun * token.size(), 1.0F);
  std::vector<float> expected(kRun);
  for (int i = 0; i < kRun; ++i) {
    weights[i * token.size()] = i % 2 == 0 ? kGate : -kGate;
    expected[i] = i % 2 == 0 ? kGate : 0;
  }
  for (const int capability : kCards) {
    for (const Kind kind : {Kind::kSwiglu, Kind::kGeglu}) {
      INFO(capability, " ", static_cast<int>(kind));
      const WatchedCard card(capability);
      const WholeNumbers<bf16> y(kRun, 0, 3);
      moe_up::Arguments args{product({1}, 1, 8, kRun, 2 * kRun)};
      args.product.x.data = on_card(token);
      args.product.w.data = on_card(weights);
      args.product.y.data = y.device;
      args.activation.kind = kind;
      REQUIRE(moe_up::best(args, nullptr).ok());
      const std::vector<bf16> actual = y.download();
      CHECK(std::vector<float>(actual.begin(), actual.end()) == expected);
    }
  }
}

TEST_CASE("one product's quantised result is the next one's input") {
  constexpr int kTokens = 150;
  constexpr int kWidth = 32;
  const std::vector<int> offsets = {7, 7, kTokens};
  // Sums of 8 terms are exact in MXFP8, so a product with the identity must give them back.
  Bytes identities(size_t{3} * kWidth * kWidth);
  for (int row = 0; row < 3 * kWidth; ++row) identities[row * kWidth + row % kWidth] = 0x38;
  for (const int capability : kCards) {
    INFO(capability);
    const WatchedCard card(capability);
    moe::Product first = product(offsets, kTokens, 8, kWidth, kWidth);
    const Bytes expected = result_of(first);
    const Quantised middle(Format::kMxfp8, first.groups.padded_tokens(), kWidth);
    first.y = {Format::kMxfp8, middle.codes.data, middle.scales.data};
    REQUIRE(grouped_gemm::best(first, nullptr).ok());
    CHECK(
        result_of({.x = {middle.codes.data, middle.scales.data},
                   .w = {on_card(identities), on_card(Bytes(3L * narrow::ScaleTiles::kBytes, 127))},
                   .groups = first.groups,
                   .hidden = kWidth,
                   .inner = kWidth,
                   .input = Format::kMxfp8}) == expected);
  }
}

TEST_CASE("repack alternates runs of 8 gates and 8 values, and pads the last with zeros") {
  const WatchedCard card(90);
  constexpr int kInner = 11;
  constexpr int kHidden = 5;
  const WholeNumbers<bf16> gate(2 * kInner * kHidden, 0, 1);
  const WholeNumbers<bf16> value(2 * kInner * kHidden, 0, 2);
  const WholeNumbers<bf16> packed(2 * 32 * kHidden, 0, 3);
  REQUIRE(
      moe_up::repack({gate.device, value.device, packed.device, 2, kInner, kHidden}, nullptr).ok());
  std::vector<float> expected;
  for (int expert = 0; expert < 2; ++expert) {
    for (const auto& [from, first] : {std::pair{&gate, 0}, {&value, 0}, {&gate, 8}, {&value, 8}}) {
      for (int i = first * kHidden; i < (first + 8) * kHidden; ++i)
        expected.push_back(i < kInner * kHidden ? float{from->host[expert * kInner * kHidden + i]}
                                                : 0);
    }
  }
  const std::vector<bf16> actual = packed.download();
  CHECK(std::vector<float>(actual.begin(), actual.end()) == expected);
  check_contains(
      moe_up::repack({gate.device, nullptr, packed.device, 2, kInner, kHidden}, nullptr).message(),
      "value is null");
}

TEST_CASE("a refusal names what does not go together") {
  const WatchedCard card(90);
  moe_up::Arguments good{product({3, 5}, 5, 8, 8, 16)};
  const Buffer y(256);
  good.product.y.data = y.data;
  const auto refusal = [&](auto change) {
    moe_up::Arguments args = good;
    change(args, args.product);
    return moe_up::best(args, nullptr).message();
  };
  check_contains(refusal([](auto&, auto& p) { p.groups.offsets = nullptr; }),
                 "a multiple of experts");
  check_contains(refusal([&](auto&, auto& p) { p.y.transposed = y.data; }),
                 "y.transposed has no use");
  check_contains(refusal([](auto&, auto& p) { p.y.format = Format::kMxfp8; }), "y.scales is null");
  check_contains(refusal([](auto&, auto& p) { p.y.format = Format::kF32; }), "y must be bf16");
  check_contains(refusal([](auto&, auto& p) { p.input = Format::kF32; }), "input must be bf16");
  check_contains(refusal([](auto&, auto& p) { p.margin = -1; }), "margin must be at least 0");
  check_contains(refusal([&](auto&, auto& p) { p.workspace = y.data; }), "must have 16 bytes");
  check_contains(refusal([](auto& args, auto&) { args.activation.limit = NAN; }), "limit");
  CHECK(card.launched == "");
}

}  // namespace
}  // namespace tilebook
