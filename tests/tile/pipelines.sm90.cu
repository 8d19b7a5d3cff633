// TMA, multicast, the ring, stmatrix and the schedulers, in kernels that only move data.

#include "tests/tile/matrices.cuh"

namespace tilebook::testing {
namespace {

constexpr int kWarps = kWarpgroupSize / kWarpSize;
constexpr int kRows = 64;
constexpr int kCols = 128;

// Each block of a cluster multicasts its share of a tile into a view, and shows all that it got.
template <int kBlocks>
__global__ void share(const __grid_constant__ tile::TmaMatrix<32 / kBlocks, f16> from,
                      tile::Corner at, tile::Matrix<f16> seen) {
  __shared__ tile::Ring<tile::SharedTile<48, 192, f16>, 1, kBlocks> ring;
  if (threadIdx.x == 0) ring.init(1);
  tile::Cluster<kBlocks>::sync();
  if (threadIdx.x == 0) {
    auto& slot = ring.claim(0, 32 * 128 * sizeof(f16));
    tile::start_multicast<kBlocks>(tile::part<32, 128>(slot, 8, 64), from, at, ring.full(0));
  }
  tile::store<kWarpSize>(seen, {32 * tile::Cluster<kBlocks>::rank(), 0},
                         tile::part<32, 128>(ring.receive(0), 8, 64));
  tile::Cluster<kBlocks>::sync();
}

template <int kBlocks>
void check_share(const char* what) {
  const tile::Corner at{3, 8};
  const Host from = scattered(24, 104, 1);  // Of four blocks, the last one's share is all outside.
  const Device<f16> device(from);
  const Device<f16> seen(kBlocks * 32, 128);
  const tile::Launch grid{.blocks = kBlocks, .cluster = kBlocks, .threads = kWarpSize};
  verdict::require(grid(share<kBlocks>, device.in_boxes<32 / kBlocks>(), at, seen.output()));
  seen.expect(what, [&](int row, int col) { return from(at.row + row % 32, at.col + col); });
}

template <int kBlocks>
struct Stream {
  using Stores = tile::WarpStores<2, tile::kStripRows, f16>;

  tile::Ring<tile::SharedTile<kRows, kCols, f16>, 2, kBlocks> ring;
  Stores::Boxes boxes[kWarps];
};

// Adds the first rows of a matrix, which a cluster shares, to every tile. It works in place, so a
// tile that is dealt twice shows as well as one that is left out.
template <int kBlocks>
__global__ void add(const __grid_constant__ tile::TmaMatrix<kRows / kBlocks, f16> addend,
                    const __grid_constant__ tile::TmaMatrix<tile::kStripRows, f16> to,
                    tile::Matrix<const f16> before, tile::Persistent<kRows, kCols, kBlocks> tiles) {
  auto& [ring, boxes] = tile::dynamic_shared<Stream<kBlocks>>();
  const int warp = tile::warp_index();
  if (threadIdx.x == 0) {
    tile::prefetch_maps(addend, to);
    ring.init(kWarps);
  }
  tile::Cluster<kBlocks>::sync();
  if (warp < kWarps) {
    const auto add_before = [&]<class Piece>(const Piece& piece, tile::Corner at) {
      Piece old;
      tile::load<true>(old, before, at);
      return tile::map([](float x, float y) { return x + y; }, piece, old);
    };
    typename Stream<kBlocks>::Stores stores(to, boxes[warp]);
    for (int round = 0; tiles.has(round); ++round) {
      tile::WarpgroupTile<kRows, kCols, f16> held;
      tile::load(held, ring.receive(round));
      __syncwarp();  // One lane will speak for all.
      ring.release(round);
      stores.start_all(tiles.corner(round), held, add_before);
    }
    stores.finish();
  } else if (ptx::elect_one()) {
    int round = 0;
    for (; tiles.has(round); ++round) {
      auto& slot = ring.claim(round);
      tile::start_multicast<kBlocks>(slot, addend, {0, tiles.corner(round).col}, ring.full(round));
    }
    ring.drain(round);
  }
}

template <int kBlocks>
void check_persistent(const char* what, int band) {
  const Host addend = scattered(kRows, 264, 2);
  const Host before = scattered(300, addend.cols, 3);
  const Device<f16> device_addend(addend);
  const Device<f16> to(before);
  const tile::Persistent<kRows, kCols, kBlocks> tiles{{before.rows, before.cols}, band};
  const tile::Launch grid{.blocks = tiles.blocks(/*room=*/4),
                          .cluster = kBlocks,
                          .threads = kWarpgroupSize + kWarpSize,
                          .shared_bytes = sizeof(Stream<kBlocks>)};
  verdict::require(grid(add<kBlocks>, device_addend.in_boxes<kRows / kBlocks>(),
                        to.in_boxes<tile::kStripRows>(), to.input(), tiles));
  to.expect(what, [&](int row, int col) { return before(row, col) + addend(row % kRows, col); });
}

// Writes registers over a part of a tile, which lies in the memory of a ring.
template <class Tile>
__global__ void overwrite(tile::Input background, tile::Input from, tile::Output seen) {
  __shared__ tile::Ring<tile::SharedTile<80, 64>, 3> ring;
  auto& whole = ring.template recycle<tile::SharedTile<80, 192>>();
  fill(whole, background);
  __syncthreads();
  Tile held;
  tile::load(held, from, {0, 0});
  tile::store(tile::part<Tile::kRows, Tile::kCols>(whole, 8, 64), held);
  __syncthreads();
  dump(seen, whole);
}

template <class Tile>
void check_stmatrix(const char* what) {
  const Host background = scattered(80, 192, 4);
  const Host from = scattered(Tile::kRows, Tile::kCols, 5);
  const Device<bf16> device_background(background);
  const Device<bf16> device_from(from);
  const Device<bf16> seen(80, 192);
  overwrite<Tile><<<1, Tile::kWarps * kWarpSize>>>(device_background.input(), device_from.input(),
                                                   seen.output());
  seen.expect(what, [&](int row, int col) {
    const bool inside = Window{{8, 64}, Tile::kRows, Tile::kCols}.contains(row, col);
    return inside ? from(row - 8, col - 64) : background(row, col);
  });
}

__global__ void remainder(tile::Input from, tile::Output to) {
  tile::WarpgroupTile<64, 112, bf16> held;
  tile::load(held, from, {0, 0});
  tile::store_remainder(to, {0, 0}, held);
}

void check_remainder() {
  const Host from = scattered(50, 104, 6);
  const Device<bf16> device(from);
  const Device<bf16> to(from.rows, from.cols);
  remainder<<<1, kWarpgroupSize>>>(device.input(), to.output());
  to.expect("the remainder",
            [&](int row, int col) { return col < 64 ? kUntouched : from(row, col); });
}

void check_orders() {
  const tile::Tiling<16, 32> tiling(70, 65);
  std::vector<int> by_rows;
  std::vector<int> by_columns;
  std::vector<int> grouped;
  for (int i = 0; i < tiling.count(); ++i) {
    const auto digits = [](tile::Corner at) { return at.row / 16 * 10 + at.col / 32; };
    by_rows.push_back(digits(tiling.by_rows(i)));
    by_columns.push_back(digits(tiling.by_columns(i)));
    grouped.push_back(digits(tiling.grouped(i, 3)));
  }
  using Order = std::vector<int>;
  verdict::expect("by rows",
                  by_rows == Order{0, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32, 40, 41, 42});
  verdict::expect("by columns",
                  by_columns == Order{0, 10, 20, 30, 40, 1, 11, 21, 31, 41, 2, 12, 22, 32, 42});
  verdict::expect("grouped",
                  grouped == Order{0, 10, 20, 1, 11, 21, 2, 12, 22, 30, 40, 31, 41, 32, 42});
}

void check_all() {
  check_share<1>("TMA into a view");
  check_share<2>("multicast to two blocks");
  check_share<4>("multicast to four blocks");
  check_persistent<1>("persistent blocks", 3);
  check_persistent<2>("persistent clusters", 2);
  check_stmatrix<tile::RegisterTile<32, 48, f16>>("stmatrix, a warp");
  check_stmatrix<tile::WarpgroupTile<64, 128>>("stmatrix, a warpgroup");
  check_remainder();
  check_orders();
}

}  // namespace
}  // namespace tilebook::testing

int main() { tilebook::testing::check_all(); }
