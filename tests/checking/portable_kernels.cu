// Runs each of the library's portable kernels on several blocks, for the checker to watch.
#include <gpukit/gpukit.hpp>
#include <gpukit/sort.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

namespace gk = gpukit;
using ints = gk::device_vector<int>;
using matrix = gk::device_matrix<int>;

void require(bool right, gk::source_location at = gk::source_location::current()) {
  if (!right) throw gk::error("wrong result", at);
}

void assignments() {
  constexpr int n = gk::detail::least_elements_to_share_threads + 5;
  ints x = gk::iota<int>(n);
  x += x;
  require(x.get(n - 1) == 2 * (n - 1));

  gk::device_vector<std::uint8_t> bytes(n + 3, 1), shifted(n + 3);
  gk::copy(gk::reverse(bytes.subspan(1, n)), shifted.subspan(2, n));
  require(shifted.get(n + 1) == 1 && shifted.get(n + 2) == 0);

  const matrix m(70, 90, gk::iota<int>(70 * 90));
  matrix turned = gk::transpose(m) + 1;
  require(turned.get(1, 0) == 2);

  const auto cells = turned.view();
  gk::for_each_index(90, 70, [=](std::size_t i, std::size_t j) { cells(i, j) = 7; });
  gk::for_each_index(900, [=](std::size_t i) { cells(i / 70, i % 70) += 1; });
  require(turned.get(0, 69) == 8 && turned.get(89, 69) == 7);
}

void reductions() {
  constexpr int n = 70'000;
  const ints ones(n, 1);
  require(gk::sum(ones) == n);
  ints total(1, 5);
  gk::atomic_reduce(ones, total, std::plus<>{});
  require(total.get(0) == n + 5);

  // The first is cut into parts along its rows, and the second down its columns.
  require(gk::sum(gk::as_matrix(ones, 2, n / 2), gk::per_row).get(1) == n / 2);
  require(gk::sum(gk::as_matrix(ones, n / 20, 20), gk::per_col).get(19) == n / 20);
  for (const int cols : {7, 100}) {
    require(gk::min(gk::sum(gk::as_matrix(ones, n / cols, cols), gk::per_row)) == cols);
  }
}

void scans_and_searches() {
  constexpr int n = 280'000;
  const ints ones(n, 1);
  ints sums(n);
  gk::inclusive_scan(ones, sums, std::plus<>{});
  require(gk::find(sums, n - 9) == n - 10);

  const auto rows = gk::as_matrix(ones, n / 700, 700);
  gk::inclusive_scan(rows, gk::as_matrix(sums, n / 700, 700), std::plus<>{}, gk::per_row);
  require(sums.get(n - 1) == 700);
  gk::inclusive_scan(rows, gk::as_matrix(sums, n / 700, 700), std::plus<>{}, gk::per_col);
  require(sums.get(n - 1) == n / 700);
}

void tensors() {
  constexpr int n = 41;
  const gk::device_tensor<int, 3> t({n, n, n}, gk::iota<int>(n * n * n));
  gk::device_tensor<int, 3> out = gk::permute(t, {2, 1, 0});
  require(out.get({1, 0, 0}) == 1);

  const gk::device_tensor<int, 3> ones(t.shape(), 1);
  require(gk::min(gk::sum(ones, gk::along(0, 2))) == n * n);
  require(gk::min(gk::sum(gk::reshape(ones, {-1, n}), gk::along(1))) == n);
  gk::inclusive_scan(gk::reshape(ones, {-1, n}), gk::reshape(out, {-1, n}), gk::along(0));
  require(out.get({n - 1, n - 1, 0}) == n * n);
}

// Teams of one thread write through shared memory, and the largest exchange totals there.
void fused_rows() {
  for (const int cols : {7, 100, 2'001}) {
    gk::device_tensor<int, 2> x({14'007 / cols, cols}, 2);
    const auto counts = gk::reduce(x, 0, std::plus<>{}, gk::along(-1).keep());
    require(gk::min(x * counts) == 4 * cols);
    x = x * counts;
    require(x.get({6, cols - 1}) == 4 * cols);
  }
}

void scatters() {
  constexpr int n = 30'000;
  const ints indices = gk::iota<int>(n) % 10;
  require(gk::histogram(indices, 10, 0, 10).get(9) == n / 10);
  // The second has too many slots for shared memory.
  for (const int slots : {10, 100'000}) {
    ints out(slots);
    gk::scatter_add(indices, indices, out);
    require(out.get(9) == 9 * (n / 10));
  }
}

void products() {
  const matrix a(130, 131, 2), b(131, 70, 3);
  for (const unsigned rows : {16U, 64U, 128U}) {
    for (const unsigned parts : {1U, 2U, 16U}) {
      gk::detail::limits_of_matmul = {
          .tile_rows = rows, .tile_cols = rows < 128 ? 64U : 128U, .k_parts = parts};
      require(gk::matmul(a, b).get(129, 69) == 6 * 131);
    }
  }
  gk::detail::limits_of_matmul = {};
  const gk::device_tensor<float, 3> batch({70, 3, 3}, 2);
  require(gk::matmul(batch, batch).get({69, 2, 2}) == 12);
  require(gk::matmul(a, b.col(0)).get(129) == 6 * 131);
}

__global__ void use_collectives(std::uint8_t* counts, float* largest) {
  const int in_warp = gk::warp_reduce(1, std::plus<>{});
  const int in_block = gk::block_reduce(in_warp, std::plus<>{});
  gk::atomic_max(largest, static_cast<float>(gk::block_reduce(in_block, std::plus<>{})));
  gk::atomic_add(counts + threadIdx.x % 4, 1);
}

void collectives() {
  gk::device_vector<std::uint8_t> counts(4);
  float largest = 0;
  gk::launch(use_collectives, {.blocks = 5, .threads = 72}, counts, gk::inout(largest));
  require(counts.get(3) == 90 && largest == 72 * (2 * 32 * 32 + 8 * 8));
}

void segments_and_selections() {
  constexpr int n = gk::detail::sorting::least_sampled_size + 1;
  ints x = gk::iota<int>(n);
  require(gk::median(x) == 0.5 * (n - 1));
  require(gk::top_k(x, 3).values.get(2) == n - 3);
  const gk::segments runs(ints{0, 3, 3, 100, n});
  require(gk::sum(x, runs).get(2) == 4947);
  gk::inclusive_scan(x, x, runs);
  require(x.get(101) == 201);
}

}  // namespace

int main() try {
  assignments();
  reductions();
  scans_and_searches();
  tensors();
  fused_rows();
  scatters();
  products();
  collectives();
  segments_and_selections();
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return EXIT_FAILURE;
}
