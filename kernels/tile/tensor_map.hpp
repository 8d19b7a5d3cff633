/// @file
/// Tensor maps: the descriptions of matrices that TMA works from.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <type_traits>

#include "kernels/numbers.hpp"
#include "kernels/ptx/eviction.hpp"
#include "kernels/status.hpp"
#include "kernels/tile/stack.hpp"

namespace tilebook::tile {

/// A matrix of `T` as TMA sees it: in boxes of `kBoxRows` x 64, each of which fills a panel of a
/// SharedTile. A kernel takes it in a `__grid_constant__` parameter.
template <int kBoxRows, class T = bf16>
struct TmaMatrix {
  static_assert(kBoxRows <= 256, "a box of TMA has at most 256 rows");

  CUtensorMap map;     ///< What the driver has made of it.
  ptx::Eviction hint;  ///< How long L2 should keep what is loaded of it.
};

/// The same of a Stack. A box that hangs over the edge of one matrix does not reach into the next.
template <int kBoxRows, class T = bf16>
struct TmaStack {
  TmaMatrix<kBoxRows, T> boxes;  ///< Its map has four dimensions.
};

/// How TMA reads the rows of a matrix.
struct Boxing {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT16;  ///< That of the elements.
  int element_bytes = 2;                                      ///< Their size.
  int row_bytes = 128;   ///< The width of a box, and of its swizzle: 128 or 64.
  bool streams = false;  ///< Whether its loads wait for DRAM, however small the matrix is.
};

/// The driver's encoder, or null. Asking the runtime for it spares programs a link to the driver.
inline PFN_cuTensorMapEncodeTiled_v12000 tensor_map_encoder() {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): C++ makes this safe between threads.
  static const auto kEncoder = [] {
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
  }();
  return kEncoder;
}

/// Makes the tensor maps of one launch and remembers whether any failed, to be checked once.
class TensorMaps {
 public:
  /// A map for copies between a row-major matrix and a SharedTile of `tile_rows` rows.
  CUtensorMap describe(const void* matrix, cuuint64_t rows, cuuint64_t cols, cuuint32_t tile_rows,
                       Boxing boxing = {}) {
    const cuuint64_t extents[] = {cols, rows};
    const cuuint64_t row_bytes[] = {cols * boxing.element_bytes};
    const cuuint32_t box[] = {static_cast<cuuint32_t>(boxing.row_bytes / boxing.element_bytes),
                              tile_rows};

    // Fetching 256 bytes at a time suits DRAM, but wastes half of each fetch on rows that start
    // anywhere else, and delays the first tiles of a small matrix.
    const bool streams =
        row_bytes[0] % 256 == 0 && (boxing.streams || rows * row_bytes[0] > (32 << 20));
    return encode(matrix, 2, extents, row_bytes, box, streams, boxing);
  }

  /// The same with the box and the element in its type, against which copies are checked.
  template <int kBoxRows, class T>
  TmaMatrix<kBoxRows, T> describe(const T* matrix, int rows, int cols,
                                  ptx::Eviction hint = ptx::Eviction::kNormal) {
    return {describe(static_cast<const void*>(matrix), rows, cols, kBoxRows), hint};
  }

  /// The same of a stack, all of whose strides are multiples of 16 bytes.
  template <int kBoxRows, class T>
  TmaStack<kBoxRows, std::remove_const_t<T>> describe(const Stack<T>& stack,
                                                      ptx::Eviction hint = ptx::Eviction::kNormal) {
    const auto wide = [](int64_t number) { return static_cast<cuuint64_t>(number); };
    const cuuint64_t extents[] = {wide(stack.cols), wide(stack.rows), wide(stack.heads),
                                  wide(stack.batches)};
    const cuuint64_t strides[] = {wide(stack.row_stride) * sizeof(T),
                                  wide(stack.head_stride) * sizeof(T),
                                  wide(stack.batch_stride) * sizeof(T)};
    const cuuint32_t box[] = {128 / sizeof(T), kBoxRows, 1, 1};
    CUtensorMap map = encode(stack.data, 4, extents, strides, box, /*streams=*/false);
    cuuint64_t span = extents[0] * sizeof(T);
    for (int i = 0; i < 3; ++i) span += (extents[i + 1] - 1) * strides[i];
    if (span < (128 << 10)) mend_small(map);
    return {{map, hint}};
  }

  /// Whether every map so far is good.
  [[nodiscard]] const Status& status() const { return status_; }

 private:
  CUtensorMap encode(const void* data, cuuint32_t rank, const cuuint64_t* extents,
                     const cuuint64_t* strides, const cuuint32_t* box, bool streams,
                     Boxing boxing = {}) {
    const cuuint32_t steps[] = {1, 1, 1, 1};
    const auto fetch =
        streams ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
    const auto swizzle =
        boxing.row_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B : CU_TENSOR_MAP_SWIZZLE_128B;
    CUtensorMap map{};
    const auto encoder = tensor_map_encoder();
    const auto attempt = [&] {
      return encoder(&map, boxing.type, rank, const_cast<void*>(data), extents, strides, box, steps,
                     CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, fetch,
                     CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    };
    CUresult result = encoder != nullptr ? attempt() : CUDA_ERROR_NOT_FOUND;
    // A new thread has no context until the runtime binds one, and the driver's calls do not.
    if (int device = 0; result == CUDA_ERROR_INVALID_CONTEXT &&
                        cudaGetDevice(&device) == cudaSuccess &&
                        cudaSetDevice(device) == cudaSuccess)
      result = attempt();
    if (result != CUDA_SUCCESS) {
      status_ = Status::refused("the driver could not encode a tensor map: CUresult " +
                                std::to_string(result));
    }
    return map;
  }

  // Drivers up to CUDA 13.1 set a bit in the map of a small tensor that can make Blackwell fault if
  // the tensor has gaps. CUTLASS clears it likewise.
  static void mend_small(CUtensorMap& map) {
    int version = 0;
    if (cudaDriverGetVersion(&version) == cudaSuccess && version <= 13010)
      map.opaque[1] &= ~(cuuint64_t{1} << 21);
  }

  Status status_;
};

}  // namespace tilebook::tile
