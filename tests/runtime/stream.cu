#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/ordering.hpp"

#include <algorithm>
#include <span>
#include <thread>
#include <utility>

namespace {

using ints = gk::device_vector<int>;
constexpr int size = 100'000;

struct twice {
  GPUKIT_FN int operator()(int x) const { return 2 * x; }
};

struct add_one {
  gk::device_span<int> cells;
  GPUKIT_FN void operator()(std::size_t i) const { ++cells[i]; }
};

bool holds(const ints& v, int value) { return v.to_host() == std::vector<int>(v.size(), value); }

/// Calls `scenario(handle)` with gpukit's stream and with the user's of each kind.
template <class Scenario>
void on_each_kind_of_stream(const Scenario& scenario) {
  const auto run = [&](const char* kind, cudaStream_t handle) {
    INFO(kind);
    test::cold_and_warm([&] { scenario(handle); });
  };
  run("gpukit's", gk::stream().native());
  run("blocking", test::users_stream(true).native());
  run("non-blocking", test::users_stream(false).native());
#if GPUKIT_CUDA
  run("per-thread", cudaStreamPerThread);
#endif
}

ints made_on_a_stream_that_is_gone(int value) {
  const gk::stream own;
  const gk::stream_scope scope(own);
  ints made(size);
  test::late_fill(made, value);
  return made;
}

}  // namespace

TEST_CASE("stream scopes nest, and belong to their thread") {
  auto* const original = gk::current_stream().native();
#if GPUKIT_CUDA
  CHECK(original == cudaStreamLegacy);
#endif
  const gk::stream first;
  const test::users_stream second(false);
  {
    const gk::stream_scope outer(first);
    CHECK(outer.native() == first.native());
    CHECK(gk::current_stream().device() == gk::current_device().index);
    {
      const gk::stream_scope inner(second.native());
      CHECK(gk::current_stream().native() == second.native());
      const gk::stream_scope innermost(nullptr);
      CHECK(gk::current_stream().native() == original);
    }
    CHECK(gk::current_stream().native() == first.native());
    cudaStream_t elsewhere = first.native();
    std::jthread([&] { elsewhere = gk::current_stream().native(); }).join();
    CHECK(elsewhere == original);
  }
  CHECK(gk::current_stream().native() == original);
}

TEST_CASE("streams and events move") {
  gk::stream first;
  auto* const handle = first.native();
  gk::stream second(std::move(first));
  // NOLINTNEXTLINE(bugprone-use-after-move): that is what is refused.
  CHECK_REFUSED(gk::argument_error, gk::stream_scope(first), "moved from");
  first = std::move(second);
  CHECK(first.native() == handle);

  gk::event blank;
  CHECK(blank.native() == nullptr);
  CHECK(blank.done());
  blank.synchronize();
  first.wait(blank);
  blank = first.record();
  CHECK(blank.native() != nullptr);
}

TEST_CASE("any stream follows the default stream, which follows it in turn") {
  on_each_kind_of_stream([](cudaStream_t handle) {
    ints a(size), b(size);
    test::late_fill(a, 1);
    {
      const gk::stream_scope scope(handle);
      b = a + 1;
      test::late_fill(a, 3);
    }
    b += a;
    CHECK(holds(b, 5));
  });
}

TEST_CASE("an inner scope on the default stream is ordered with the outer one") {
  on_each_kind_of_stream([](cudaStream_t handle) {
    ints a(size), b(size);
    const gk::stream_scope outer(handle);
    test::late_fill(a, 1);
    {
      const gk::stream_scope inner(nullptr);
      b = a + 1;
      test::late_fill(a, 3);
    }
    b += a;
    CHECK(holds(b, 5));
  });
}

TEST_CASE("an event orders two streams, even if it is destroyed first") {
  const gk::stream producer, consumer;
  test::cold_and_warm([&] {
    ints a(size), b(size);
    {
      const gk::stream_scope scope(producer);
      test::late_fill(a, 4);
    }
    consumer.wait(producer.record());
    const gk::stream_scope scope(consumer);
    b = a + 1;
    CHECK(gk::sum(b) == 5 * size);
  });
}

TEST_CASE("the host can wait for an event or a stream") {
  const gk::stream own;
  const gk::stream_scope scope(own);
  gk::pinned_buffer<int> seen(10);
  gk::event mark;
  for (const int value : {1, 2}) {
    test::late_fill(seen, value);
    mark.record();
    mark.synchronize();
    CHECK(seen[9] == value);
    CHECK(mark.done());
  }
  test::late_fill(seen, 3);
  own.synchronize();
  CHECK(seen[9] == 3);
  CHECK(own.done());
}

TEST_CASE("the _async calls, device work and freeing do not wait") {
  on_each_kind_of_stream([](cudaStream_t handle) {
    const gk::stream_scope scope(handle);
    gk::pinned_buffer<int> in(size, 1), out(size);
    ints a(size);
    const auto queue_all = [&] {
      gk::copy_async(in, a);
      gk::transform_async(a, a, twice{});
      gk::for_each_index_async(size, add_one{a});
      gk::launch_async(test::increment_first<int>, {1, 1}, a);
      const ints freed = a + 1;
      gk::copy_async(freed, std::span(out));
    };
    queue_all();
    gk::current_stream().synchronize();
    std::ranges::fill(in, 2);
    {
      const test::held_stream held;
      queue_all();
      CHECK(held.nothing_waited());
      CHECK(gk::current_stream().done() == (GPUKIT_CUDA == 0));
    }
    gk::current_stream().synchronize();
    CHECK(out[0] == 7);
    CHECK(out[size - 1] == 6);
  });
}

TEST_CASE("a busy stream holds up neither another stream nor a free") {
  const gk::stream busy, other;
  ints a(size, 1), freed(size);
  CHECK(gk::sum(a) == size);
  {
    const gk::stream_scope warm_up(other);
    CHECK(gk::sum(a) == size);
  }
  const gk::stream_scope first(busy);
  const test::held_stream held;
  const gk::stream_scope second(other);
  CHECK(gk::sum(a) == size);
  freed.clear();
  CHECK(held.nothing_waited());
}

TEST_CASE("the _async calls refuse ordinary host memory") {
  std::vector<int> host(4, 1);
  ints device(4, 2);
  CHECK_REFUSED(gk::argument_error, gk::copy_async(host, device), "_async", "pinned_buffer");
  CHECK_REFUSED(gk::argument_error, gk::copy_async(device, host), "_async");
  CHECK_REFUSED(gk::argument_error, gk::copy_async(device + 1, host), "_async");
  CHECK_REFUSED(gk::argument_error, gk::transform_async(host, device, twice{}), "_async");
  CHECK_ELEMENTS(host, {1, 1, 1, 1});
  CHECK_ELEMENTS(device, {2, 2, 2, 2});
}

TEST_CASE("memory freed on one stream is not reused while another writes it") {
  const gk::stream other;
  on_each_kind_of_stream([&](cudaStream_t handle) {
    for (const bool scope_has_ended : {false, true}) {
      ints old(size), fresh;
      const auto replace = [&] {
        const gk::stream_scope scope(other);
        old.clear();
        fresh = ints(size);
      };
      {
        const gk::stream_scope scope(handle);
        test::late_fill(old, 1);
        if (!scope_has_ended) replace();
      }
      if (scope_has_ended) replace();
      gk::synchronize();
      CHECK(holds(fresh, 0));
    }
  });
}

TEST_CASE("memory freed by one thread is not reused while another's stream writes it") {
  on_each_kind_of_stream([](cudaStream_t handle) {
    ints old(size), fresh;
    const gk::stream_scope scope(handle);
    test::late_fill(old, 1);
    std::jthread([&] {
      old.clear();
      fresh = ints(size);
    }).join();
    gk::synchronize();
    CHECK(holds(fresh, 0));
  });
}

TEST_CASE("memory is not reused while the default stream writes it") {
  on_each_kind_of_stream([](cudaStream_t handle) {
    ints old(size);
    const gk::stream_scope scope(handle);
    std::jthread([&] { test::late_fill(old, 1); }).join();
    old.clear();
    const ints fresh(size);
    gk::synchronize();
    CHECK(holds(fresh, 0));
  });
}

TEST_CASE("a buffer outlives its stream", "[sanitize]") {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  test::cold_and_warm([] {
    CHECK(gk::sum(made_on_a_stream_that_is_gone(2)) == 2 * size);
    made_on_a_stream_that_is_gone(3);
    const ints fresh(size);
    gk::synchronize();
    CHECK(holds(fresh, 0));
  });
  CHECK(gk::memory_stats().live_bytes == live_bytes);
  CHECK(test::next_call_works());
}

TEST_CASE("a host source may go straight after a copy on a busy stream") {
  on_each_kind_of_stream([](cudaStream_t handle) {
    const gk::stream_scope scope(handle);
    ints a(size), b(size);
    std::vector<int> ordinary(size, 1);
    gk::pinned_buffer<int> pinned(size, 2);
    test::late_fill(a, 9);
    gk::copy(ordinary, a);
    std::ranges::fill(ordinary, 0);
    test::late_fill(b, 9);
    gk::copy(pinned, b);
    std::ranges::fill(pinned, 0);
    CHECK(holds(a, 1));
    CHECK(holds(b, 2));
  });
}

TEST_CASE("eight threads allocate and reduce on streams that come and go") {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  std::vector<int> right(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (int t = 0; t < 8; ++t) {
      threads.emplace_back([&right, t] {
        for (int round = 0; round < 6; ++round) {
          const gk::stream ours;
          const test::users_stream theirs(false);
          const cudaStream_t choices[] = {nullptr, ours.native(), theirs.native()};
          const gk::stream_scope scope(choices[(t + round) % 3]);
          const ints a(size, t);
          if (gk::sum(ints(a + round)) == (t + round) * size) ++right[t];
        }
      });
    }
  }
  CHECK_ELEMENTS(right, std::vector<int>(8, 6));
  CHECK(gk::memory_stats().live_bytes == live_bytes);
}

#if !GPUKIT_CUDA
TEST_CASE("a scope selects its stream's device, and no other device uses the stream", "[alone]") {
  gk::emulation::set_device_count(2);
  const gk::stream on_second = [] {
    const gk::device_scope second(1);
    return gk::stream();
  }();
  {
    const gk::stream_scope scope(on_second);
    CHECK(gk::current_device().index == 1);
    const gk::device_scope first(0);
    CHECK(gk::current_stream().native() != on_second.native());
  }
  CHECK(gk::current_device().index == 0);
}
#endif

TEST_CASE("a moved-from stream is refused") {
  gk::stream gone;
  const gk::stream heir(std::move(gone));
  gk::event mark;
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_REFUSED(gk::argument_error, mark.record(gone), "moved from");
  CHECK_REFUSED(gk::argument_error, gone.record(), "moved from");
  CHECK_REFUSED(gk::argument_error, gone.wait(mark), "moved from");
  CHECK_REFUSED(gk::argument_error, gone.done(), "moved from");
  CHECK_REFUSED(gk::argument_error, gone.synchronize(), "moved from");
  // NOLINTEND(bugprone-use-after-move)
}
