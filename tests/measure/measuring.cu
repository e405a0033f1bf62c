// benchmark(), tune() and compare(). The machine may be busy, so only lower bounds on time are
// sure.
#include "support/checks.hpp"
#include "support/conditions.hpp"

#include <array>
#include <chrono>
#include <complex>
#include <functional>
#include <limits>
#include <list>
#include <span>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace {

constexpr gk::benchmark_options once{.repeats = 1};
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinite = std::numeric_limits<double>::infinity();

/// Takes at least 10 ms, on any device of up to 4 GHz.
__global__ void slow_mark(int* done) {
  const long long start = clock64();
  while (clock64() - start < 40'000'000) __nanosleep(100);
  *done = 1;
}

__global__ void twice_plus_one(gk::device_span<int> x) {
  const std::size_t i = gk::global_index();
  if (i < x.size()) x[i] = 2 * x[i] + 1;
}

__global__ void negate_and_shift(gk::matrix_view<int> m) {
  const std::size_t i = gk::global_index();
  if (i < m.size()) m(i / m.cols(), i % m.cols()) = 100 - 2 * m(i / m.cols(), i % m.cols());
}

__global__ void add_to_both(const int* amount, int* a, int* b) {
  if (gk::global_index() != 0) return;
  *a += *amount;
  if (b != nullptr) *b += *a;
}

struct run_log {
  int* runs_and_stale;  // Inside an argument, and so not restored.
};

__global__ void log_run(int* fresh, unsigned* threads, run_log log) {
  if (gk::global_index() != 0) return;
  log.runs_and_stale[0] += 1;
  log.runs_and_stale[1] += (*fresh)++;
  *threads = blockDim.x;
}

__global__ void trap_at_128(int* cell) {
  if (gk::global_index() != 0) return;
  ++*cell;
  if (blockDim.x == 128) __trap();
}

#if GPUKIT_CUDA
__global__ void __launch_bounds__(128) at_most_128() {}
#endif

template <class T>
std::string printed(const T& value) {
  std::ostringstream stream;
  stream << value;
  return stream.str();
}

template <class A, class B>
gk::comparison compared(const A& a, const B& b, gk::compare_tolerance tolerance = {}) {
  return gk::compare([&]() -> const A& { return a; }, [&]() -> const B& { return b; }, tolerance,
                     once);
}

struct pixel {
  unsigned char red, green;
  bool operator==(const pixel&) const = default;
};

}  // namespace

TEST_CASE("benchmark makes the runs that it is asked for") {
  std::size_t calls = 0;
  const auto count = [&] { ++calls; };
  CHECK(gk::benchmark(count, {.warm_up = 2, .repeats = 5}).runs == 5);
  CHECK(calls == 7);
  CHECK(gk::benchmark(count, {.seconds = 0}).runs == 3);
  CHECK(calls == 11);
  CHECK(gk::benchmark(count, {.seconds = 1e6}).runs == 10'000);

  CHECK_REFUSED(gk::argument_error, gk::benchmark(count, {.warm_up = -1}), "warm-up count -1");
  CHECK_REFUSED(gk::argument_error, gk::benchmark(count, {.repeats = -2}), "repeat count -2");
  CHECK_REFUSED(gk::argument_error, gk::benchmark(count, {.seconds = -0.5}), "-0.5 s");
  CHECK_REFUSED(gk::argument_error, gk::benchmark(count, {.seconds = infinite}), "inf");
  CHECK(calls == 10'012);
}

TEST_CASE("benchmark includes queued work, and evaluates an expression") {
  gk::device_vector<int> done(1);
  CHECK(gk::benchmark([&] { gk::launch_async(slow_mark, {1, 1}, done); }, once).fastest >= 0.01);
  CHECK(gk::kernel_count([&] { gk::benchmark([&] { return done + 1; }, once); }) == 2);
}

TEST_CASE("kernel_count counts launches and a graph's runs, but not its recording") {
  gk::device_vector<int> cell(1);
  const auto step = [&] { gk::launch(test::increment_first<int>, gk::launch_config{}, cell); };
  CHECK(gk::kernel_count(step) == 1);
  gk::graph twice;
  CHECK(gk::kernel_count([&] {
          twice = gk::graph::record([&] {
            step();
            step();
          });
        }) == 0);
  CHECK(gk::kernel_count([&] { twice.run(); }) == 2);
  CHECK(cell.get(0) == 3);
}

TEST_CASE("times are summarised by quartiles, and printed in units that suit them") {
  std::vector<double> times{100, 2, 1, 4, 3};
  CHECK(printed(gk::detail::summarise(times)) ==
        "3.00 s median, spread 2.00 s (1.00 s to 100 s, 5 runs)");
  CHECK(gk::detail::summarise(times).slowest == 100);
  times = {4e-3, 1e-3, 2e-3, 3e-3};
  CHECK(printed(gk::detail::summarise(times)) ==
        "2.50 ms median, spread 1.50 ms (1.00 ms to 4.00 ms, 4 runs)");
  CHECK(printed(gk::benchmark_result{12.5e-6, 0, 850e-9, 999.9e-6, 1}) ==
        "12.5 us median, spread 0 ns (850 ns to 1.00 ms, 1 run)");
}

TEST_CASE("a graph cannot hold a measurement") {
  const auto one = [] { return 1; };
  const auto record = [](auto body) { return gk::graph::record(body); };
  gk::device_vector<int> v(1);
  CHECK_REFUSED(gk::argument_error, record([&] { gk::benchmark(one); }), "a graph cannot");
  CHECK_REFUSED(gk::argument_error, record([&] { return gk::compare(one, one); }), "a graph");
  CHECK_REFUSED(gk::argument_error, record([&] { gk::tune(twice_plus_one, 1, v); }), "a graph");
}

TEST_CASE("tune starts each run afresh, and ends with a run of the fastest") {
  gk::device_vector<int> log(2);
  int fresh = 0;
  unsigned threads = 0;
  const gk::tuning found =
      gk::tune(log_run, 1000, gk::inout(fresh), gk::out(threads), run_log{log.data()});
  REQUIRE(found.rows.size() == 5);
  std::size_t runs = 1;
  for (std::size_t i = 0; i < 5; ++i) {
    const gk::tuning_row& row = found.rows[i];
    CHECK(row.config.threads.x == 64 << i);
    CHECK(row.config.blocks.x == 16 >> i);
    CHECK(row.time.runs >= 3);
    CHECK(found.best_time.median <= row.time.median);
    if (row.config.threads.x == threads) CHECK(row.time.median == found.best_time.median);
    runs += 1 + row.time.runs;
  }
  CHECK(found.best.threads.x == threads);
  CHECK(fresh == 1);
  CHECK_ELEMENTS(log, {static_cast<int>(runs), 0});
}

TEST_CASE("tune leaves every kind of memory as after one run") {
  const auto check_once = [](auto values) {
    gk::tune(twice_plus_one, 3, {32}, values);
    CHECK_ELEMENTS(values, {3, 5, 7});
  };
  check_once(std::vector<int>{1, 2, 3});
  check_once(gk::device_vector<int>{1, 2, 3});
  check_once(gk::managed_buffer<int>{1, 2, 3});
  check_once(gk::pinned_buffer<int>{1, 2, 3});

  SECTION("on another stream") {
    const gk::stream other;
    const gk::stream_scope scope(other);
    check_once(gk::device_vector<int>{1, 2, 3});
  }
  SECTION("copied one way") {
    std::vector<int> host{1, 2};
    gk::tune(twice_plus_one, 2, {32}, gk::in(host));
    CHECK_ELEMENTS(host, {1, 2});
    gk::tune(twice_plus_one, 2, {32}, gk::out(host));
    CHECK_ELEMENTS(host, {1, 1});
  }
  SECTION("with gaps") {
    gk::device_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
    gk::tune(negate_and_shift, 4, {32}, gk::transpose(m.block(0, 1, 2, 2)));
    CHECK_ELEMENTS(m, {1, 96, 94, 4, 90, 88});
  }
  SECTION("overlapping") {
    std::vector<int> host{1, 2};
    gk::device_vector<int> device(host);
    gk::tune(add_to_both, 1, {32}, std::span(host).subspan(1), host, std::span(host).subspan(1));
    gk::tune(add_to_both, 1, {32}, device.subspan(1, 1), device, device.subspan(1, 1));
    CHECK_ELEMENTS(host, {3, 5});
    CHECK_ELEMENTS(device, {3, 5});
  }
  SECTION("with no room on the device for a copy") {
    gk::device_vector<int> large(5000, 1);
    const test::memory_budget budget(100);
    gk::tune(twice_plus_one, large.size(), {256}, large);
    CHECK_ELEMENTS(large, std::vector<int>(5000, 3));
  }
  SECTION("empty") {
    std::vector<int> none;
    CHECK(gk::tune(twice_plus_one, 0, {32}, none).best.blocks.x == 0);
  }
}

TEST_CASE("tune takes a raw pointer only if the kernel cannot write through it") {
  gk::device_vector<int> v{1, 2};
  int* const p = v.data();
  CHECK_REFUSED(gk::argument_error, gk::tune(add_to_both, 1, v, p, v), "argument 2", "device_span");
  CHECK_REFUSED(gk::argument_error, gk::tune(add_to_both, 1, v, v, gk::unchecked(p)), "argument 3");
  gk::tune(add_to_both, 1, {32}, p + 1, gk::device_span<int>(p, 1), nullptr);
  CHECK_ELEMENTS(v, {3, 2});
}

TEST_CASE("tune skips what cannot be launched, and says why") {
  gk::device_vector<int> v{1};
  const gk::tuning found = gk::tune(twice_plus_one, 1, {2048, 32}, v);
  CHECK(found.rows[0].skipped.starts_with("a block cannot have 2048 threads"));
  CHECK(found.rows[0].time.runs == 0);
  CHECK(found.best.threads.x == 32);
  test::check_mentions(printed(found), {"threads", "median", "skipped: a block", "s  fastest"});

  const std::vector<gk::launch_config> configs{{1, 32, 1 << 30}, {1, 64, 16}};
  test::check_mentions(printed(gk::tune(twice_plus_one, configs, v)), {"dynamic shared memory"});
  CHECK(gk::tune(twice_plus_one, {configs[0], configs[1]}, v).best.shared_bytes == 16);

  CHECK_REFUSED(gk::launch_error, gk::tune(twice_plus_one, 1, {2048, 4096}, v), "2048", "4096");
  CHECK_REFUSED(gk::argument_error, gk::tune(twice_plus_one, 1, {32, -1}, v), "-1");
  CHECK_REFUSED(gk::argument_error, gk::tune(twice_plus_one, -3, v), "-3");
  CHECK_REFUSED(gk::argument_error, gk::tune(twice_plus_one, std::span(configs).first(0), v), "0");
  CHECK_ELEMENTS(v, {15});
#if GPUKIT_CUDA
  test::check_mentions(gk::tune(at_most_128, 1).rows[2].skipped, {"at most 128"});
#endif
}

TEST_CASE("tune names the block size that faults", "[alone]") {
  gk::device_vector<int> cell(1);
  try {
    gk::tune(trap_at_128, 1, cell);
    FAIL("nothing was thrown");
  } catch (const gk::kernel_fault& fault) {
    test::check_mentions(fault.what(), {": while tune tried blocks of 128 threads, "});
    CHECK(fault.must_restart() == (GPUKIT_CUDA != 0));
    if (!fault.must_restart()) CHECK_ELEMENTS(cell, {0});
  }
}

TEST_CASE("compare finds the first difference") {
  const std::vector<int> host{1, 2, 3, 4, 5, 6};
  const gk::device_matrix<int> m{{1, 2, 3}, {9, 5, 7}};
  const gk::comparison found = compared(host, m);
  CHECK(!found);
  CHECK(found.results.mismatches == 2);
  CHECK(found.results.first_index == 3);
  CHECK(found.results.largest_difference == 5);
  test::check_mentions(printed(found),
                       {"DIFFER: at row 1, column 0 the CPU gave 4 and the GPU 9", "2 of 6"});
  CHECK(compared(host, m, {.absolute = 5}));
  CHECK(compared(std::list<int>{4, 6}, m.col(1)).results.difference ==
        "at index 0 the CPU gave 4 and the GPU 2");
  CHECK(compared(host, m.row(0)).results.difference ==
        "the CPU gave 6 elements and the GPU 3 elements");
  CHECK(compared(gk::as_matrix(host, 3, 2), m).results.difference ==
        "the CPU gave 3 x 2 and the GPU 2 x 3");
  CHECK(compared(std::vector<bool>{true, false}, gk::device_vector<bool>{true, false}));
  CHECK(compared(pixel{1, 2}, pixel{1, 255}).results.difference ==
        "the CPU gave the bytes 01 02 and the GPU the bytes 01 ff");
  test::check_mentions(printed(compared(std::vector<int>(), host.empty())), {"0 elements"});
}

TEST_CASE("compare treats each kind of number by its own rules") {
  CHECK(!compared(UINT64_MAX, UINT64_MAX - 1));
  CHECK(!compared(UINT64_MAX, -1));
  CHECK(compared(100.0, 101.0, {.relative = 0.01}));
  CHECK(!compared(100.0, 102.0, {.relative = 0.01}));
  CHECK(compared(0.0, -0.0));
  CHECK(compared(not_a_number, not_a_number).results.shared_nans == 1);
  CHECK(compared(not_a_number, not_a_number));
  CHECK(compared(infinite, infinite));
  for (const double other : {not_a_number, -infinite, 1.0}) {
    CHECK(!compared(infinite, other, {1, 1}));
  }
  const std::array<std::complex<float>, 1> z{{{3, 4}}};
  const gk::device_vector<gk::complex<float>> w{gk::complex<float>(3, 4.5F)};
  CHECK(compared(z, w, {.absolute = 0.5}));
  CHECK(compared(z, w).results.difference == "at index 0 the CPU gave (3, 4) and the GPU (3, 4.5)");

  const auto tenth = [] { return 0.1; };
  CHECK(gk::compare(tenth, [] { return 0.1F; }));
  CHECK(gk::compare(tenth, [] { return gk::half(0.1F); }));
  CHECK(gk::compare(tenth, [] { return gk::bfloat16(0.1F); }));
  const auto rounded = [] { return double{0.1F}; };
  CHECK(!gk::compare(tenth, rounded));
  CHECK(gk::compare(tenth, rounded, 1e-6, once));
  CHECK_REFUSED(gk::argument_error, gk::compare(tenth, tenth, -2), "-2 relative");
  CHECK_REFUSED(gk::argument_error, gk::compare(tenth, tenth, not_a_number), "nan");
}

TEST_CASE("compare keeps each first result, even if both sides write one buffer") {
  std::vector<int> shared(1);
  const auto step = [&] {
    ++shared[0];
    return std::span(shared);
  };
  CHECK(gk::compare(step, step, 0, once).results.difference ==
        "at index 0 the CPU gave 1 and the GPU 2");
}

TEST_CASE("compare counts each copy once") {
  const std::vector<int> host(100'000, 1);
  std::vector<int> result(host.size());
  gk::device_vector<int> device(host);
  gk::pinned_buffer<int> pinned(host);
  const auto arrays_copied = [&](auto gpu) {
    const gk::comparison found = gk::compare([] { return 0; }, gpu, 0, once);
    CHECK((found.copy_seconds > 0) == (found.copied_bytes > 0));
    CHECK(found.kernel_seconds > 0);
    return static_cast<double>(found.copied_bytes) / 400'000;
  };
  CHECK(arrays_copied([&] { return device + 1; }) == 0);
  CHECK(arrays_copied([&] { return gk::device_vector<int>(device); }) == 0);
  CHECK(arrays_copied([&] { return gk::device_vector<int>(host).to_host(); }) == 2);
  CHECK(arrays_copied([&] { return gk::copy_async(pinned, device), 0; }) == 1);
  CHECK(arrays_copied([&] { return gk::launch(twice_plus_one, {1, 1}, result), 0; }) == 2);
  const test::memory_budget only_chunks(400'000);
  const auto same = std::identity{};
  CHECK(arrays_copied([&] { return gk::transform(host, result, same), 0; }) == 2);
}

TEST_CASE("compare does not charge a download for the kernel before it") {
  gk::device_vector<int> done(1);
  const auto gpu = [&] {
    gk::launch_async(slow_mark, {1, 1}, done);
    return done.get(0);
  };
  const gk::comparison found = gk::compare([] { return 1; }, gpu, 0, once);
  CHECK(found);
  CHECK(found.kernel_seconds >= 0.01);
  CHECK(found.gpu.median >= 0.01);
}

TEST_CASE("compare stops counting copies if its callable throws") {
  const auto gpu = [] {
    if (gk::detail::open_copy_account != nullptr) throw std::logic_error("mine");
    return 1;
  };
  CHECK_THROWS_AS(gk::compare([] { return 1; }, gpu, 0, once), std::logic_error);
  CHECK(gk::detail::open_copy_account == nullptr);
}

TEST_CASE("a comparison says who wins, and why") {
  const auto verdict = [](double cpu, double copies, double kernels, bool emulated = false) {
    gk::comparison made;
    made.cpu.median = cpu;
    made.gpu.median = copies + kernels;
    made.copy_seconds = copies;
    made.kernel_seconds = kernels;
    made.emulated = emulated;
    return printed(made);
  };
  test::check_mentions(verdict(8, 3, 1), {"GPU wins: it is 2.00 times", "8.00 times as fast with"});
  test::check_mentions(verdict(2, 3, 1), {"CPU wins: it is 2.00 times", "The copies are why"});
  test::check_mentions(verdict(1e-6, 1e-5, 1e-5), {"CPU wins", "There is too little work"});
  test::check_mentions(verdict(1, 1, 2), {"CPU wins", "Even without copies"});
  test::check_mentions(verdict(8, 3, 1, true), {"means nothing"});
  CHECK(gk::comparison().emulated == (gk::backend_name == "cpu"));
}

TEST_CASE("a comparison's speed-ups are ratios of its times") {
  gk::comparison made;
  made.cpu.median = 8;
  made.gpu.median = 4;
  made.copy_seconds = 3;
  made.kernel_seconds = 2;
  CHECK(made.speed_up() == 2);
  CHECK(made.speed_up_without_copies() == 4);
  test::check_mentions(printed(made), {"the two take longer than together"});
}

TEST_CASE("the default tolerance is zero for integers, and grows as precision falls") {
  STATIC_CHECK(gk::default_tolerance<int>().relative == 0);
  STATIC_CHECK(gk::default_tolerance<double>().relative == 1e-9);
  STATIC_CHECK(gk::default_tolerance<gk::complex<float>>().relative == 1e-4);
  STATIC_CHECK(gk::default_tolerance<gk::half>().relative == 4e-3);
  STATIC_CHECK(gk::default_tolerance<gk::bfloat16>().relative == 3e-2);
}

TEST_CASE("compare runs a CPU callable only once if it takes over a second") {
  int calls = 0;
  const auto slow = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1010));
    return ++calls;
  };
  const gk::comparison found = gk::compare(slow, [] { return 1; });
  CHECK(found);
  CHECK(calls == 1);
  CHECK((found.cpu.runs == 1 && found.cpu.median > 1));
}
