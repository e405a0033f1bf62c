#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"
#include "support/ordering.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

#include <functional>
#include <stdexcept>
#include <thread>
#include <utility>

namespace {

using ints = gk::device_vector<int>;
constexpr int size = 100'003;

struct twice {
  GPUKIT_FN int operator()(int x) const { return 2 * x; }
};

__global__ void add_to(int n, const int* from, int* to) {
  for (const std::size_t i : gk::grid_stride(n)) to[i] += from[i];
}

bool holds(const ints& v, int value) { return v.to_host() == std::vector<int>(v.size(), value); }

/// `call` is refused while recording, and the recording goes on as if it had not been made.
void check_not_recordable(const char* reason, const std::function<void()>& call) {
  INFO(reason);
  ints counter(1);
  std::string message;
  const gk::graph g = gk::graph::record([&] {
    counter += 1;
    try {
      call();
    } catch (const gk::argument_error& refusal) {
      message = refusal.what();
    }
    counter += 1;
  });
  test::check_mentions(message, {"a graph cannot", reason});
  g.run();
  CHECK(counter.get(0) == 2);
  CHECK(test::next_call_works());
}

}  // namespace

TEST_CASE("recording runs nothing, and each run repeats the body", "[sanitize]") {
  ints x(size, 1), copy(size), total(1), running(1);
  const gk::graph g = gk::graph::record([&] {
    gk::transform(x, x, twice{});
    gk::copy(x, copy);
    gk::launch(add_to, {4, 64}, size, copy, x);
    gk::reduce_into(x, total, 0, std::plus<>{});
    gk::atomic_reduce(x, running, std::plus<>{});
  });
  CHECK(holds(x, 1));
  const std::size_t allocations = gk::memory_stats().allocations;
  g.run();
  g.run();
  CHECK(holds(x, 16));
  CHECK(total.get(0) == 16 * size);
  CHECK(running.get(0) == 20 * size);
  CHECK(gk::memory_stats().allocations == allocations);
}

TEST_CASE("a graph owns its temporaries, and fills them at each run", "[sanitize]") {
  ints x(test::counting(size));
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  {
    const gk::graph g = gk::graph::record([&] {
      ints zeros(size), sevens(size, 7);
      zeros += 1;
      sevens += zeros;
      x += sevens;
      gk::copy(x.subspan(0, size - 1), x.subspan(1, size - 1));
    });
    CHECK(gk::memory_stats().live_bytes > live_bytes);
    const ints bystander(size, -1);
    g.run();
    g.run();
    CHECK(x.get(size - 1) == size - 3 + 16);
    CHECK(holds(bystander, -1));
  }
  CHECK(gk::memory_stats().live_bytes == live_bytes);
}

TEST_CASE("host ranges are read while recording, and pinned memory at each run", "[sanitize]") {
  ints x(size);
  gk::pinned_buffer<int> in(size), out(size);
  const gk::graph g = gk::graph::record([&] {
    const std::vector<int> gone(size, 1);
    gk::copy(gone, x);
    gk::launch(add_to, {4, 64}, size, gone, x);
    gk::transform(x, gone, x, std::plus<>{});
    x.set(0, 50);
    x += in;
    gk::copy(x, out);
  });
  for (const int value : {10, 20}) {
    gk::fill(in, value);
    g.run();
    CHECK(out[0] == 50 + value);
    CHECK(out[size - 1] == 3 + value);
  }
}

TEST_CASE("a run waits if a recorded call would have") {
  gk::pinned_buffer<int> seen(4);
  const std::function<void()> waits[] = {
      [] { gk::synchronize(); }, [] { gk::current_stream().synchronize(); },
      [&] { gk::launch(test::increment_first<int>, {1, 1}, seen); }};
  for (const auto& wait : waits) {
    const gk::graph g = gk::graph::record([&] {
      test::late_fill(seen, 5);
      wait();
    });
    seen[3] = 0;
    g.run();
    CHECK(seen[3] == 5);
  }
}

TEST_CASE("a run of device work does not wait, nor does run_async") {
  ints x(size);
  const gk::graph quiet = gk::graph::record([&] { x += 1; });
  const gk::graph users = gk::graph::record([&] { gk::transform(x, x, twice{}); });
  quiet.run();
  users.run();
  {
    const test::held_stream held;
    quiet.run();
    users.run_async();
    CHECK(held.nothing_waited());
  }
  CHECK(holds(x, 6));
}

TEST_CASE("a graph runs on the current stream, and may be destroyed while it does") {
  const test::users_stream own(false);
  test::cold_and_warm([&] {
    ints x(size);
    gk::graph g = gk::graph::record([&] {
      ints temporary(size, gk::no_init);
      test::late_fill(temporary, 3);
      x += temporary;
    });
    {
      const gk::stream_scope scope(own.native());
      test::late_fill(x, 1);
      g.run_async();
    }
    g = {};
    const ints fresh(size);
    CHECK(holds(x, 4));
    CHECK(holds(fresh, 0));
  });
}

TEST_CASE("a graph refuses what it cannot replay") {
  ints x(4, 1);
  std::vector<int> host(4, 2);
  const gk::stream other;
  const gk::event earlier = other.record();
  const gk::graph inner = gk::graph::record([&] { x += 1; });
  const char* const to_host = "hand data to the host";
  check_not_recordable(to_host, [&] { static_cast<void>(x.to_host()); });
  check_not_recordable(to_host, [&] { static_cast<void>(x.get(0)); });
  check_not_recordable("reduce_into", [&] { static_cast<void>(gk::sum(x)); });
  check_not_recordable(to_host, [&] { gk::copy(x, host); });
  check_not_recordable(to_host, [&] { gk::transform(x, host, twice{}); });
  check_not_recordable(to_host, [&] { gk::launch(add_to, {1, 1}, 4, x, host); });
  check_not_recordable("record an event", [] { gk::event().record(); });
  check_not_recordable("wait for an event", [&] { gk::current_stream().wait(earlier); });
  check_not_recordable("is done", [&] { static_cast<void>(other.done()); });
  check_not_recordable("another stream", [&] { const gk::stream_scope scope(other); });
  check_not_recordable("timer", [] { const gk::timer stopwatch; });
  check_not_recordable("record another", [] { static_cast<void>(gk::graph::record([] {})); });
  check_not_recordable("run another", [&] { inner.run(); });
  CHECK_ELEMENTS(x, {1, 1, 1, 1});
  CHECK_ELEMENTS(host, {2, 2, 2, 2});
}

TEST_CASE("an exception in the body drops the recording, and restores the stream") {
  ints x(size, 1);
  const gk::stream own;
  const gk::stream_scope scope(own);
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  const auto throws = [&] {
    x += ints(size, 2);
    throw std::logic_error("the user's");
  };
  CHECK_THROWS_AS(gk::graph::record(throws), std::logic_error);
  {
    const test::memory_budget budget(size * sizeof(int));
    const auto runs_out = [&] { x += ints(size) + ints(size); };
    CHECK_THROWS_AS(gk::graph::record(runs_out), gk::out_of_memory);
  }
  CHECK(gk::current_stream().native() == own.native());
  CHECK(gk::memory_stats().live_bytes == live_bytes);
  CHECK(holds(x, 1));
  CHECK(test::next_call_works());
}

TEST_CASE("graphs move, and an empty one does nothing") {
  gk::graph().run();
  gk::graph::record([] {}).run();
  ints x(1);
  gk::graph first = gk::graph::record([&] { x += 1; });
  const gk::graph second(std::move(first));
  first.run();  // NOLINT(bugprone-use-after-move): it is left empty.
  second.run();
  CHECK(x.get(0) == 1);
}

TEST_CASE("other threads allocate, reduce, free and record while a graph is recorded") {
  ints x(size);
  std::int64_t total = 0;
  const gk::graph g = gk::graph::record([&] {
    x += 1;
    std::jthread([&] {
      ints y(std::vector<int>(size, 3));
      gk::graph::record([&] { y += 1; }).run();
      total = gk::sum(y);
    }).join();
    x += 1;
  });
  g.run();
  CHECK(total == 4 * size);
  CHECK(holds(x, 2));
}

TEST_CASE("another thread's waits for the whole device do not break a recording") {
  ints x(size);
  {
    const std::jthread waiter([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        gk::synchronize();
        static_cast<void>(gk::pinned_buffer<int>(1));
        static_cast<void>(gk::managed_buffer<int>(1));
        std::this_thread::yield();
      }
    });
    for (int round = 0; round < 20; ++round) {
      gk::graph::record([&] {
        x += 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        x += 1;
      }).run();
    }
  }
  CHECK(holds(x, 40));
}

#if GPUKIT_CUDA
TEST_CASE("the user's own launches on the current stream are recorded") {
  ints x(1);
  const gk::graph g = gk::graph::record(
      [&] { test::increment_first<<<1, 1, 0, gk::current_stream().native()>>>(x.data()); });
  g.run();
  g.run();
  CHECK(x.get(0) == 2);
}
#endif

#if !GPUKIT_CUDA
TEST_CASE("a graph cannot hold work for another device", "[alone]") {
  gk::emulation::set_device_count(2);
  const gk::graph recorded = gk::graph::record([] {
    const gk::device_scope other(1);
    CHECK_THROWS_WITH(ints(3), Catch::Matchers::EndsWith("cannot hold work for device 1"));
  });
  CHECK(gk::current_device().index == 0);
  gk::emulation::set_device_count(1);
}
#endif
