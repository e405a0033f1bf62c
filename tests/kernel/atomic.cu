#include "support/checks.hpp"
#include "support/data.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

struct multiply {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return static_cast<T>(a * b);
  }
};

template <class T>
__device__ void check_each_operation(int* failed_line, T* cell) {
  KERNEL_CHECK(gk::atomic_add(cell, 5) == 7);
  KERNEL_CHECK(gk::atomic_sub(cell, 2) == 12);
  KERNEL_CHECK(gk::atomic_min(cell, 11) == 10);
  KERNEL_CHECK(gk::atomic_min(cell, 4) == 10);
  KERNEL_CHECK(gk::atomic_max(cell, 3) == 4);
  KERNEL_CHECK(gk::atomic_max(cell, 6) == 4);
  KERNEL_CHECK(gk::atomic_cas(cell, 5, 9) == 6);
  KERNEL_CHECK(gk::atomic_cas(cell, 6, 9) == 6);
  KERNEL_CHECK(gk::atomic_apply(cell, 3, multiply{}) == 9);
  KERNEL_CHECK(gk::atomic_exchange(cell, 14) == 27);
  if constexpr (std::is_integral_v<T>) {
    KERNEL_CHECK(gk::atomic_and(cell, 7) == 14);
    KERNEL_CHECK(gk::atomic_or(cell, 3) == 6);
    KERNEL_CHECK(gk::atomic_xor(cell, 9) == 7);
    constexpr T most = std::numeric_limits<T>::max();
    constexpr T least = std::numeric_limits<T>::min();
    KERNEL_CHECK(gk::atomic_max(cell, most) == 14);
    KERNEL_CHECK(gk::atomic_add(cell, 1) == most);
    KERNEL_CHECK(gk::atomic_sub(cell, 1) == least);
    KERNEL_CHECK(gk::atomic_min(cell, least) == most);
    KERNEL_CHECK(gk::atomic_exchange(cell, 14) == least);
  }
}

template <class T>
__global__ void each_operation(int* failed_line, T* cells) {
  __shared__ __align__(8) T nearby[8];
  for (T& cell : nearby) cell = 7;
  check_each_operation(failed_line, &cells[1]);
  check_each_operation(failed_line, &nearby[1]);
  KERNEL_CHECK(nearby[0] == 7 && nearby[1] == 14 && nearby[2] == 7);
}

// Neighbouring cells share a word when they are small, so they contend with each other too.
template <class T>
__global__ void contend(gk::device_span<const T> values, T* sums, T* least, T* most) {
  for (const std::size_t i : gk::grid_stride(values.size())) {
    gk::atomic_add(&sums[i % 5], values[i]);
    gk::atomic_min(&least[i % 5], values[i]);
    gk::atomic_max(&most[i % 5], values[i]);
  }
}

template <class T>
__global__ void take_extremes(gk::device_span<const T> values, T* least, T* most) {
  gk::atomic_min(least, values[threadIdx.x]);
  gk::atomic_max(most, values[threadIdx.x]);
}

/// What cells that start as `start` hold after atomic_min and atomic_max with each of `values`.
template <class T>
std::vector<T> extremes_from(T start, const std::vector<T>& values) {
  std::vector<T> cells{start, start};
  gk::launch(take_extremes<T>, {.threads = values.size()}, values, gk::inout(cells[0]),
             gk::inout(cells[1]));
  return cells;
}

__global__ void set_byte(unsigned char* bytes, int at) { gk::atomic_exchange(&bytes[at], 0xff); }

__global__ void take_tickets(unsigned short* next, int* holders) {
  ++holders[gk::atomic_add(next, 1)];
}

struct alignas(8) bounds {
  int low, high;
};

struct widen {
  __device__ bounds operator()(bounds a, bounds b) const {
    return {min(a.low, b.low), max(a.high, b.high)};
  }
};

__global__ void widen_bounds(bounds* cell) {
  const int i = static_cast<int>(gk::global_index());
  gk::atomic_apply(cell, {-i, i}, widen{});
}

}  // namespace

TEMPLATE_TEST_CASE("atomics return the old value and spare their neighbours", "[sanitize]",
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, int, unsigned,
                   std::int64_t, std::uint64_t, long long, float, double) {
  std::vector<TestType> cells(3, 7);
  CHECK(test::failed_line(each_operation<TestType>, {}, cells) == 0);
  CHECK_ELEMENTS(cells, {7, 14, 7});
}

TEMPLATE_TEST_CASE("contended atomics agree with a loop", "[sanitize]", std::uint8_t, std::int16_t,
                   int, std::uint64_t, float, double) {
  using element = TestType;
  const std::vector<element> values = test::random_source(1).values<element>(3001);
  std::vector<element> sums(5), least(5, 5), most(5, 5);
  std::vector<element> loop_sums = sums, loop_least = least, loop_most = most;
  for (std::size_t i = 0; i < values.size(); ++i) {
    loop_sums[i % 5] = static_cast<element>(loop_sums[i % 5] + values[i]);
    loop_least[i % 5] = std::min(loop_least[i % 5], values[i]);
    loop_most[i % 5] = std::max(loop_most[i % 5], values[i]);
  }
  gk::launch(contend<element>, {.blocks = 9, .threads = 70}, values, sums, least, most);
  CHECK_ELEMENTS(sums, loop_sums);
  CHECK_ELEMENTS(least, loop_least);
  CHECK_ELEMENTS(most, loop_most);
}

TEMPLATE_TEST_CASE("floating atomic extremes order signs, zeros and NaN", "", float, double) {
  using real = TestType;
  constexpr real infinity = std::numeric_limits<real>::infinity();
  constexpr real nan = std::numeric_limits<real>::quiet_NaN();
  constexpr real minus_zero = -real{0};
  CHECK_ELEMENTS(extremes_from<real>(-1, test::counting<real>(512)), {-1, 511});
  CHECK_ELEMENTS(extremes_from<real>(-2, {-3, -1}), {-3, -1});
  CHECK_ELEMENTS(extremes_from<real>(-infinity, {minus_zero}), {-infinity, minus_zero});
  CHECK_ELEMENTS(extremes_from<real>(0, {minus_zero}), {minus_zero, 0});
  CHECK_ELEMENTS(extremes_from<real>(minus_zero, {0}), {minus_zero, 0});
  for (const real cell : extremes_from<real>(nan, test::counting<real>(64)))
    CHECK(std::isnan(cell));
  for (const real cell : extremes_from<real>(1, {0, nan, 2})) CHECK(std::isnan(cell));
}

TEST_CASE("an atomic on one byte stays within it and its allocation", "[sanitize]") {
  gk::device_vector<unsigned char> word{0xaa, 0xbb, 0xcc, 0xdd};
  gk::launch(set_byte, {.threads = 1}, word, 0);
  CHECK_ELEMENTS(word, {0xff, 0xbb, 0xcc, 0xdd});

  gk::device_vector<unsigned char> three{1, 2, 3};
  gk::launch(set_byte, {.threads = 1}, three, 2);
  CHECK_ELEMENTS(three, {1, 2, 0xff});

  gk::managed_buffer<unsigned char> managed{1, 2, 3};
  gk::launch(set_byte, {.threads = 1}, managed, 2);
  CHECK_ELEMENTS(managed, {1, 2, 0xff});
}

TEST_CASE("atomic_add hands each thread a different old value") {
  unsigned short next = 0;
  std::vector<int> holders(2000);
  gk::launch(take_tickets, {.blocks = 20, .threads = 100}, gk::inout(next), holders);
  CHECK(next == 2000);
  CHECK_ELEMENTS(holders, std::vector<int>(2000, 1));
}

TEST_CASE("atomic_apply takes a user's type") {
  bounds cell{0, 0};
  gk::launch(widen_bounds, {.blocks = 10, .threads = 100}, gk::inout(cell));
  CHECK(cell.low == -999);
  CHECK(cell.high == 999);
}
