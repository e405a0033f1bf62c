// How launch() binds each kind of argument to each kind of parameter.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <array>
#include <climits>
#include <complex>
#include <limits>
#include <span>
#include <utility>

namespace {

using gk::argument_error;
constexpr gk::launch_config one_thread{};

__managed__ int managed_array[3];

__global__ void add_pointers(int n, const int* from, int* to) {
  for (int i = 0; i < n; ++i) to[i] += from[i];
}

__global__ void add_spans(gk::device_span<const int> from, gk::device_span<int> to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += from[i];
}

__global__ void add_strided(gk::strided_span<const int> from, gk::strided_span<int> to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += from[i];
}

__global__ void add_matrices(gk::matrix_view<const int> from, gk::matrix_view<int> to) {
  for (std::size_t i = 0; i < to.rows(); ++i) {
    for (std::size_t j = 0; j < to.cols(); ++j) to(i, j) += from(i, j);
  }
}

__global__ void mark_corner(int (*rows)[3]) { rows[1][2] = -1; }

__global__ void rotate_quarter(gk::complex<double>* z) { *z *= gk::complex<double>(0, 1); }

__global__ void record_address(const void* pointer, const void** seen) { *seen = pointer; }

template <class Argument>
const void* address_seen(Argument&& argument) {
  const void* seen = &one_thread;
  gk::launch(record_address, one_thread, std::forward<Argument>(argument), gk::inout(&seen, 1));
  return seen;
}

template <class T>
__global__ void store(T value, T* to) {
  *to = value;
}

template <class T, class Argument>
T received(const Argument& argument) {
  T value{};
  gk::launch(store<T>, one_thread, argument, gk::out(value));
  return value;
}

template <class F>
__global__ void store_result(F f, int* to) {
  *to = f(2);
}

enum : std::int64_t { small_constant = 5, huge_constant = 1LL << 40 };

/// Adds {1, 2, 3} to {10, 20, 30} through each kind of parameter that a vector can meet.
template <class From, class To>
void check_binds_as_vector(const From& from, To&& to) {
  gk::launch(add_pointers, one_thread, 3, from, to);
  gk::launch(add_spans, one_thread, from, to);
  gk::launch(add_strided, one_thread, from, to);
  CHECK_ELEMENTS(gk::device_vector<int>(to), {13, 26, 39});
}

}  // namespace

TEST_CASE("containers and views are passed in place") {
  const gk::device_vector<int> from{1, 2, 3};
  gk::device_vector<int> vector{10, 20, 30};
  gk::managed_buffer<int> managed{10, 20, 30};
  gk::device_matrix<int> matrix{{10, 20, 30}, {10, 20, 30}};
  check_binds_as_vector(from, vector);
  check_binds_as_vector(from.view(), managed);
  check_binds_as_vector(gk::device_matrix<int>(3, 1, from), matrix.row(0));
  check_binds_as_vector(gk::managed_buffer<int>(from), matrix.block(1, 0, 1, 3));
  CHECK(address_seen(vector) == vector.data());
  CHECK(address_seen(managed) == managed.data());
  CHECK(address_seen(matrix.row(1)) == matrix.data() + 3);
  CHECK(address_seen(gk::device_vector<int>()) == nullptr);

  const std::size_t allocations = gk::memory_stats().allocations;
  gk::launch(add_spans, one_thread, gk::in(from), gk::out(vector));
  CHECK(gk::memory_stats().allocations == allocations);
  CHECK_ELEMENTS(vector, {14, 28, 42});
}

TEST_CASE("views with gaps need a parameter that can describe them") {
  gk::device_matrix<int> m(3, 3, test::counting(9));
  gk::launch(add_strided, one_thread, m.col(0), m.col(2));
  gk::launch(add_strided, one_thread, gk::transpose(m).block(0, 0, 1, 3), m.block(0, 1, 3, 1));
  CHECK_ELEMENTS(m, {0, 1, 2, 3, 7, 8, 6, 13, 14});
  gk::launch(add_matrices, one_thread, gk::transpose(m.block(1, 0, 2, 1)), m.block(0, 1, 1, 2));

  CHECK_REFUSED(argument_error, gk::launch(add_pointers, one_thread, 3, m.col(0), m.row(0)),
                "argument 2", "gaps");
  CHECK_REFUSED(argument_error, gk::launch(add_spans, one_thread, m, gk::transpose(m)),
                "argument 2", "gaps");
  CHECK_REFUSED(argument_error, gk::launch(add_strided, one_thread, m.block(0, 0, 2, 2), m.row(0)),
                "argument 1", "matrix_view");
  CHECK_ELEMENTS(m, {0, 4, 8, 3, 7, 8, 6, 13, 14});
}

TEST_CASE("host ranges are copied in, and back if the parameter can write") {
  const int from[] = {1, 2, 3};
  std::vector<int> vector{10, 20, 30};
  std::array<int, 3> array{10, 20, 30};
  int plain[] = {10, 20, 30};
  int behind_span[] = {10, 20, 30};
  check_binds_as_vector(std::array{1, 2, 3}, vector);
  check_binds_as_vector(std::vector{1, 2, 3}, array);
  check_binds_as_vector(std::span(from), plain);
  check_binds_as_vector(from, std::span(behind_span));
  CHECK(address_seen(vector) != vector.data());
  CHECK(address_seen(std::vector<int>()) == nullptr);

  // A copy back to this would fault, since it is in read-only memory.
  static constexpr int read_only[] = {1, 1, 1};
  gk::launch(add_spans, one_thread, read_only, vector);
  CHECK_ELEMENTS(vector, {14, 27, 40});

  std::vector<std::complex<double>> z{{1, 2}};
  gk::launch(rotate_quarter, one_thread, z);
  CHECK(z[0] == std::complex<double>(-2, 1));
}

TEST_CASE("a matrix is refused by a pointer to rows of another length") {
  int narrow[2][2] = {};
  CHECK_REFUSED(argument_error, gk::launch(mark_corner, one_thread, narrow), "argument 1",
                "2 columns", "rows of 3");
}

TEST_CASE("host matrices bind to matrix views and pointers to rows") {
  int nested[2][3] = {{1, 2, 3}, {4, 5, 6}};
  std::vector<int> flat(12, 100);
  gk::launch(mark_corner, one_thread, nested);
  const auto part = gk::transpose(gk::as_matrix(flat, 3, 4).block(0, 1, 3, 2));
  gk::launch(add_matrices, one_thread, nested, part);
  CHECK_ELEMENTS(flat, {100, 101, 104, 100, 100, 102, 105, 100, 100, 103, 99, 100});
  gk::launch(add_matrices, one_thread, nested, gk::out(part));
  CHECK_ELEMENTS(flat, {100, 1, 4, 100, 100, 2, 5, 100, 100, 3, -1, 100});
}

TEST_CASE("in, out and inout copy only their way, and out starts zeroed") {
  const std::vector<int> from{1, 2, 3};
  std::vector<int> to{10, 20, 30};
  gk::launch(add_spans, one_thread, gk::in(from), gk::in(to));
  CHECK_ELEMENTS(to, {10, 20, 30});
  gk::launch(add_spans, one_thread, from, gk::inout(to));
  CHECK_ELEMENTS(to, {11, 22, 33});
  gk::launch(add_pointers, one_thread, 2, from, gk::out(to));
  CHECK_ELEMENTS(to, {1, 2, 0});

  gk::launch(add_spans, one_thread, gk::in(from.data() + 1, 2), gk::inout(to.data() + 1, 2));
  CHECK_ELEMENTS(to, {1, 4, 3});
  gk::launch(add_spans, one_thread, gk::in(from.data() + 2, 1), gk::out(to.data(), 1));
  CHECK_ELEMENTS(to, {3, 4, 3});

  int total = 10;
  gk::launch(add_pointers, one_thread, 1, gk::in(5), gk::inout(total));
  CHECK(total == 15);
  gk::launch(add_spans, one_thread, gk::in(5), gk::in(total));
  CHECK(total == 15);
  gk::launch(add_spans, one_thread, gk::in(5), gk::out(total));
  CHECK(total == 5);

  CHECK_REFUSED(argument_error, gk::in(to.data(), -1), "-1");
  CHECK_REFUSED(argument_error, gk::out(static_cast<int*>(nullptr), 2), "null", "2 elements");
  CHECK_REFUSED(argument_error, gk::inout(to.data(), 1LL << 62), "overflows");
}

TEST_CASE("host ranges that overlap alias as they would in a loop") {
  test::random_source random(5);
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t n = random.between(1, 8);
    const std::size_t from = random.between(0, 10);
    const std::size_t to = random.between(0, 10);
    CAPTURE(n, from, to);
    std::vector<int> values = random.values<int>(20);
    std::vector<int> expected = values;
    const bool starts_zeroed = trial % 2 == 1;
    for (std::size_t i = to; starts_zeroed && i < to + n; ++i) {
      if (i < from || i >= from + n) expected[i] = 0;
    }
    for (std::size_t i = 0; i < n; ++i) expected[to + i] += expected[from + i];

    const std::span<int> target(&values[to], n);
    if (starts_zeroed) {
      gk::launch(add_spans, one_thread, std::span(&values[from], n), gk::out(target));
    } else {
      gk::launch(add_spans, one_thread, std::span(&values[from], n), target);
    }
    CHECK_ELEMENTS(values, expected);
  }
}

TEST_CASE("a range that turns out to be device or managed memory is passed in place") {
  gk::device_vector<int> device{1, 2, 3};
  for (int& value : managed_array) value = 10;
  const std::size_t allocations = gk::memory_stats().allocations;
  gk::launch(add_spans, one_thread, std::span(device.data(), 3), managed_array);
  gk::launch(add_spans, one_thread, managed_array, gk::inout(device.data(), 3));
  gk::launch_async(add_spans, one_thread, device, managed_array);
  gk::synchronize();
  CHECK(gk::memory_stats().allocations == allocations);
  CHECK_ELEMENTS(device, {12, 14, 16});
  CHECK(managed_array[2] == 29);
}

TEST_CASE("a raw pointer is passed only if the device can reach it") {
  gk::device_vector<int> device{1, 2, 3};
  gk::managed_buffer<int> managed{10, 20};
  gk::launch(add_pointers, one_thread, 2, device.data() + 1, managed.data());
  CHECK_ELEMENTS(managed, {12, 23});
  CHECK(address_seen(device.data() + 3) == device.data() + 3);
  CHECK(address_seen(&managed_array[1]) == &managed_array[1]);
  CHECK(address_seen(nullptr) == nullptr);
  CHECK(address_seen(static_cast<int*>(nullptr)) == nullptr);

  std::vector<int> heap(3, 7);
  int stack = 7;
  CHECK_REFUSED(argument_error, gk::launch(add_pointers, one_thread, 3, heap.data(), device),
                "argument 2", "host pointer", "in(p, n)");
  CHECK_REFUSED(argument_error, gk::launch(add_pointers, one_thread, 1, device, &stack),
                "argument 3", "host pointer");
  CHECK_REFUSED(argument_error,
                gk::launch(add_spans, one_thread, gk::device_span<int>(heap.data(), 3), device),
                "host memory");
  CHECK(stack == 7);
  CHECK_ELEMENTS(device, {1, 2, 3});
  CHECK(address_seen(gk::unchecked(heap.data())) == heap.data());
}

TEST_CASE("values are converted to their parameters") {
  CHECK(received<int>(std::size_t{INT_MAX}) == INT_MAX);
  CHECK(received<int>(std::int64_t{INT_MIN}) == INT_MIN);
  CHECK(received<int>(1e6) == 1'000'000);
  CHECK(received<int>(small_constant) == 5);
  CHECK(received<std::uint8_t>(255) == 255);
  CHECK(received<std::uint64_t>(UINT64_MAX) == UINT64_MAX);
  CHECK(received<float>(0.1) == 0.1F);
  CHECK(received<float>(3) == 3);
  CHECK(received<bool>(true));
  const auto own = test::random_source(6).value<test::bytes72>();
  CHECK(received<test::bytes72>(own) == own);
}

TEST_CASE("a lambda is a value too") {
  int factor = 21;
  auto scale = [factor] GPUKIT_FN(int x) { return factor * x; };
  int result = 0;
  gk::launch(store_result<decltype(scale)>, one_thread, scale, gk::out(result));
  CHECK(result == 42);
}

TEST_CASE("a number that does not fit its integer parameter is refused") {
  int kept = 7;
  const auto to = gk::out(kept);
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_REFUSED(argument_error, gk::launch(store<int>, one_thread, std::size_t{1} << 31, to),
                "argument 1", "2147483648", "type int", "to 2147483647");
  CHECK_REFUSED(argument_error, gk::launch(store<int>, one_thread, INT_MIN - 1LL, to),
                "-2147483649", "from -2147483648");
  CHECK_REFUSED(argument_error, gk::launch(store<int>, one_thread, huge_constant, to),
                "1099511627776");
  CHECK_REFUSED(argument_error, gk::launch(store<int>, one_thread, 2.5, to), "2.5", "whole number");
  CHECK_REFUSED(argument_error, gk::launch(store<int>, one_thread, 0x1p31F, to), "2147483648");
  CHECK_REFUSED(argument_error, gk::launch(store<int>, one_thread, nan, to), "nan");
  CHECK_REFUSED(argument_error, gk::launch(store<std::uint64_t>, one_thread, -1, nullptr), "-1",
                "from 0");
  CHECK_REFUSED(argument_error, gk::launch(store<std::uint8_t>, one_thread, 256, nullptr), "256",
                "to 255");
  CHECK(kept == 7);
}
