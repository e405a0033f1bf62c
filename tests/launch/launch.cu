// When a call waits, and who reports a kernel's fault.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <functional>
#include <span>

namespace {

__global__ void add(int n, const float* x, const float* y, float* z) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

__global__ void do_nothing() {}

__global__ void append_digit(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void write_and_trap(int* values) {
  values[0] = -1;
  __trap();
}

struct trap_at_five {
  __device__ int operator()(int x) const {
    if (x == 5) __trap();
    return x;
  }

  __device__ int operator()(int a, int b) const { return (*this)(a) + (*this)(b); }
};

struct always_trap {
  __device__ void operator()(std::size_t /*i*/) const { __trap(); }
};

/// `call`, which is on the caller's line, throws kernel_fault while buffers of each kind are alive.
template <class Call>
void check_faults(const Call& call, gk::source_location caller = gk::source_location::current()) {
  try {
    const gk::managed_buffer<int> managed(10);
    const gk::timer stopwatch;
    gk::device_vector<int> values(test::counting(100'000));
    call(values);
    FAIL("nothing was thrown");
  } catch (const gk::kernel_fault& fault) {
    test::check_blames(fault, caller);
    CHECK(fault.must_restart() == (GPUKIT_CUDA != 0));
  }
#if GPUKIT_CUDA
  CHECK_THROWS_AS(gk::synchronize(), gk::kernel_fault);
#else
  CHECK(gk::sum(gk::iota<int>(100'000)) == 4'999'950'000);
#endif
}

using vector = gk::device_vector<int>;

}  // namespace

TEST_CASE("one call copies, runs, waits and copies back", "[sanitize]") {
  const int n = 100'001;
  const std::vector<float> x(n, 1), y(n, 2);
  std::vector<float> z(n);
  gk::launch(add, gk::launch_config::cover(n), n, x, y, gk::out(z));
  CHECK_ELEMENTS(z, std::vector<float>(n, 3));

  const gk::device_vector<float> a(x), b(y);
  CHECK(gk::sum(a * b + 1) == 3 * n);
}

TEST_CASE("a kernel may have no parameters, and a launch no elements") {
  CHECK_NOTHROW(gk::launch(do_nothing, {.blocks = 2, .threads = 2}));
  std::vector<float> none;
  CHECK_NOTHROW(gk::launch(add, gk::launch_config::cover(0), 0, none, none, gk::out(none)));
}

TEST_CASE("asynchronous launches run in order") {
  vector number(1);
  for (int digit = 1; digit <= 4; ++digit) gk::launch_async(append_digit, {1, 1}, number, digit);
#if GPUKIT_CUDA
  append_digit<<<1, 1>>>(number.data(), 5);
#else
  gk::launch(append_digit, {1, 1}, number, 5);
#endif
  gk::launch_async(append_digit, gk::launch_config{}, number, 6);
  CHECK(number.get(0) == 123'456);
}

TEST_CASE("launch_async refuses host memory that it can tell only at run time") {
  int host[1] = {7};
  CHECK_REFUSED(gk::argument_error, gk::launch_async(append_digit, {1, 1}, host, 1), "host range");
  CHECK_REFUSED(gk::argument_error, gk::launch_async(append_digit, {1, 1}, std::span(host), 1),
                "host range");
  CHECK_REFUSED(gk::argument_error, gk::launch_async(append_digit, {1, 1}, gk::out(host[0]), 1),
                "host range");
  CHECK(host[0] == 7);
}

TEST_CASE("launch throws its kernel's fault, and writes no host output", "[alone]") {
  std::vector<int> host{1, 2};
  check_faults([&](vector&) { gk::launch(write_and_trap, {1, 1}, host); });
  CHECK_ELEMENTS(host, {1, 2});
}

TEST_CASE("transform throws its callable's fault, and writes no host output", "[alone]") {
  std::vector<int> host(100'000, 7);
  check_faults([&](vector& v) { gk::transform(v, host, trap_at_five{}); });
  CHECK_ELEMENTS(host, std::vector<int>(100'000, 7));
}

TEST_CASE("an expression's consumer throws its callable's fault", "[alone]") {
  check_faults([](vector& v) { gk::copy(gk::elementwise(trap_at_five{}, v) + 1, v); });
}

TEST_CASE("for_each_index throws its callable's fault", "[alone]") {
  check_faults([](vector&) { gk::for_each_index(10, always_trap{}); });
}

TEST_CASE("reduce throws its operator's fault", "[alone]") {
  check_faults([](vector& v) { static_cast<void>(gk::reduce(v, 0, trap_at_five{})); });
}

TEST_CASE("reduce_into throws its operator's fault", "[alone]") {
  check_faults([](vector& v) { gk::reduce_into(v, v.subspan(0, 1), 0, trap_at_five{}); });
}

TEST_CASE("the fault of an asynchronous launch comes no later than synchronize", "[alone]") {
  vector values(1);
  const auto launch_and_wait = [&] {
    gk::launch_async(write_and_trap, {1, 1}, values);
    gk::synchronize();
  };
  CHECK_THROWS_AS(launch_and_wait(), gk::kernel_fault);
}

#if GPUKIT_CUDA
TEST_CASE("a bad address is a fault", "[alone]") {
  check_faults([](vector&) { gk::launch(append_digit, {1, 1}, nullptr, 1); });
}
#else
TEST_CASE("a kernel cannot index a captured view of host memory") {
  std::vector<int> host(4);
  const auto view = gk::as_matrix(host, 2, 2);
  const auto write = [view](std::size_t i) { view(i, i) = 1; };
  CHECK_REFUSED(gk::kernel_fault, gk::for_each_index(2, write), "view of host memory");
  CHECK(host[0] == 0);
}
#endif
