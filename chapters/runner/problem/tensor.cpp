#include "chapters/runner/problem/tensor.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "chapters/runner/problem/parallel.hpp"

namespace tilebook::runner {
namespace {

// Drawing a billion normal numbers would take longer than any benchmark. Picking from a pool is
// a hundred times faster, and bf16 has far fewer values than the pool anyway.
constexpr size_t kPoolSize = size_t{1} << 16;

// The elements that one thread draws at a time.
constexpr int64_t kPartSize = 1 << 22;

float box_muller(uint64_t random) {
  const double radius = (static_cast<double>(random >> 32) + 0.5) * 0x1p-32;
  const double turn = static_cast<double>(random & UINT32_MAX) * 0x1p-32;
  return static_cast<float>(std::sqrt(-2 * std::log(radius)) *
                            std::cos(2 * std::numbers::pi * turn));
}

uint16_t bf16_bits(float value) { return (std::bit_cast<uint32_t>(value) + 0x8000) >> 16; }

// An fp16 is laid out like bits 13 and up of the float that is this many times as large, whether it
// is normal or not: the factor makes up for the two biases of the exponent.
constexpr float kF16Rebias = 0x1p-112F;

uint16_t f16_bits(float value) {
  const auto bits = std::bit_cast<uint32_t>(value * kF16Rebias) + 0x1000;
  return (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
}

float f16_value(uint32_t bits) {
  const bool finite = (bits & 0x7c00) != 0x7c00;
  return std::bit_cast<float>((bits & 0x8000) << 16 | (bits & 0x7fff) << 13 |
                              (finite ? 0 : 0x7f800000)) /
         kF16Rebias;
}

template <class Encode>
void fill(HostTensor& tensor, uint64_t stream, Encode encode) {
  using Bits = decltype(encode(0.0F));
  std::vector<Bits> pool(kPoolSize);
  for (Bits& bits : pool) bits = encode(box_muller(mixed(stream++)));
  const int64_t count = std::ssize(tensor) / int64_t{sizeof(Bits)};
  in_parallel((count + kPartSize - 1) / kPartSize, [&](int64_t part) {
    uint64_t random = 0;
    const int64_t end = std::min((part + 1) * kPartSize, count);
    for (int64_t i = part * kPartSize; i < end; ++i, random >>= 16) {
      if (i % 4 == 0) random = mixed(stream + i / 4);
      std::memcpy(&tensor[i * sizeof(Bits)], &pool[random % kPoolSize], sizeof(Bits));
    }
  });
}

// Without an early exit, so that it is vectorised.
template <class Bits>
bool none_has_all_of(Bits mask, const uint8_t* bytes, int64_t count) {
  Bits found = 0;
  for (int64_t i = 0; i < count; ++i) {
    Bits bits;
    std::memcpy(&bits, bytes + i * sizeof(Bits), sizeof(Bits));
    found |= (bits & mask) == mask ? 1 : 0;
  }
  return found == 0;
}

}  // namespace

float element_at(DataType type, const uint8_t* bytes) {
  if (type == DataType::kByte) return *bytes;
  uint32_t bits = 0;
  if (bytes_of(type) == sizeof(bits)) {
    std::memcpy(&bits, bytes, sizeof(bits));
    if (type == DataType::kInt) return static_cast<float>(std::bit_cast<int32_t>(bits));
    return std::bit_cast<float>(bits);
  }
  std::memcpy(&bits, bytes, sizeof(uint16_t));
  return type == DataType::kF16 ? f16_value(bits) : std::bit_cast<float>(bits << 16);
}

void set_element(DataType type, uint8_t* bytes, float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  if (type == DataType::kByte) bits = static_cast<uint8_t>(value);
  if (type == DataType::kInt) bits = static_cast<int32_t>(value);
  if (type == DataType::kF16) bits = f16_bits(value);
  if (type == DataType::kBf16) bits = bf16_bits(value);
  std::memcpy(bytes, &bits, bytes_of(type));
}

bool all_finite(DataType type, const uint8_t* bytes, int64_t count) {
  if (type == DataType::kByte || type == DataType::kInt) return true;
  // Infinities and NaNs are the numbers whose exponent has every bit set.
  if (type == DataType::kF32) return none_has_all_of<uint32_t>(0x7f800000, bytes, count);
  return none_has_all_of<uint16_t>(type == DataType::kF16 ? 0x7c00 : 0x7f80, bytes, count);
}

HostTensor random_normal(const TensorSpec& spec, uint64_t seed) {
  HostTensor tensor(spec.bytes());
  if (tensor.empty() || spec.type == DataType::kInt) return tensor;
  if (spec.type == DataType::kByte) {
    for (size_t i = 0; i < tensor.size(); ++i) tensor[i] = mixed(mixed(seed) + i / 8) >> i % 8 * 8;
  } else if (spec.type == DataType::kF32) {
    fill(tensor, mixed(seed), std::bit_cast<uint32_t, float>);
  } else {
    fill(tensor, mixed(seed), spec.type == DataType::kF16 ? f16_bits : bf16_bits);
  }
  return tensor;
}

}  // namespace tilebook::runner
