#include "support/checks.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace {

using bytes = gk::device_vector<char>;

void check_cache_gives_way(std::size_t limit) {
  gk::set_memory_limit(limit);
  CHECK(bytes(limit / 2).size() == limit / 2);
  CHECK(bytes(limit / 4 * 3).get(limit / 4 * 3 - 1) == 0);
  gk::set_memory_limit(gk::no_memory_limit);
}

/// Allocates, multiplies and reduces, with data that depends on `seed`.
std::int64_t mixed_work(std::size_t seed) {
  test::random_source random(seed);
  std::int64_t total = 0;
  for (int round = 0; round < 10; ++round) {
    const std::size_t n = random.between(1, 40);
    const gk::device_matrix<int> a(n, n, random.values<int>(n * n));
    total += gk::sum(gk::matmul(a, a)) + gk::sum(random.values<int>(1000 * n));
  }
  return total;
}

template <class Work>
void in_eight_threads(const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (std::size_t i = 0; i < 8; ++i) threads.emplace_back(work, i);
}

}  // namespace

TEST_CASE("memory_stats counts what was asked for") {
  const gk::memory_usage before = gk::memory_stats();
  {
    const bytes device(1001);
    const gk::managed_buffer<int> managed(10);
    const bytes empty(0);
    CHECK(gk::memory_stats().live_bytes == before.live_bytes + 1041);
    CHECK(reinterpret_cast<std::uintptr_t>(device.data()) % 256 == 0);
  }
  const gk::memory_usage after = gk::memory_stats();
  CHECK(after.live_bytes == before.live_bytes);
  CHECK(after.peak_bytes == std::max(before.peak_bytes, before.live_bytes + 1041));
  CHECK(after.allocations == before.allocations + 2);
  CHECK(after.allocated_bytes == before.allocated_bytes + 1041);
}

TEST_CASE("an impossible allocation is refused, and counts for nothing") {
  const gk::memory_usage before = gk::memory_stats();
  const gk::device_info& device = gk::current_device();
  const std::size_t size = device.memory_bytes + 1;
  CHECK_REFUSED(gk::out_of_memory, bytes(size), std::to_string(size), device.name,
                std::to_string(device.memory_bytes));
  CHECK_REFUSED(gk::out_of_memory, gk::managed_buffer<char>(size), "allow_oversubscription");
  CHECK(gk::memory_stats().peak_bytes < size);
  CHECK(gk::memory_stats().allocated_bytes - before.allocated_bytes < size);
}

// Without headroom, matmul would choose another kernel, and host ranges would go in tiny chunks.
TEST_CASE("an impossible allocation takes no headroom from other threads", "[alone]") {
  const std::size_t size = gk::current_device().memory_bytes + 1;
  gk::detail::device_pool& pool = gk::detail::current_pool({});
  const std::size_t before = pool.headroom();
  std::atomic<int> refused = 0;
  std::atomic<bool> finished = false;
  const std::jthread asker([&] {
    const auto ask = [&](auto allocate) {
      try {
        allocate();
      } catch (const gk::out_of_memory&) {
        ++refused;
      }
    };
    for (int round = 0; round < 1000; ++round) {
      ask([&] { return bytes(size); });
      ask([&] { return gk::managed_buffer<char>(size); });
    }
    finished = true;
  });
  std::size_t least = before;
  while (!finished) least = std::min(least, pool.headroom());
  CHECK(refused == 2000);
  CHECK(least == before);
}

TEST_CASE("trim_memory leaves live data alone") {
  const gk::device_vector<int> kept{1, 2, 3};
  static_cast<void>(bytes(1 << 20));
  gk::trim_memory();
  CHECK_ELEMENTS(kept, {1, 2, 3});
}

TEST_CASE("the memory limit is exact, and a call that meets it changes nothing", "[alone]") {
  CHECK(gk::set_memory_limit(10'000) == gk::no_memory_limit);
  CHECK(bytes(10'000).size() == 10'000);
  CHECK_REFUSED(gk::out_of_memory, bytes(10'001), "10001 bytes", "10000 bytes", "set_memory_limit");

  gk::device_vector<int> v(test::counting(2000));
  std::vector<int> host(600, 5);
  CHECK_REFUSED(gk::out_of_memory, gk::managed_buffer<int>(600), "2400 bytes", "8000 bytes");
  CHECK_REFUSED(gk::out_of_memory, v.resize(2001), "8004 bytes");
  CHECK_REFUSED(gk::out_of_memory, v.assign(host), "2400 bytes");
  CHECK_REFUSED(gk::out_of_memory, gk::copy(v.subspan(0, 1999), v.subspan(1, 1999)), "7996 bytes");
  CHECK_REFUSED(gk::out_of_memory, gk::fill(host, 0), "2560 bytes");
  CHECK_REFUSED(gk::out_of_memory, gk::launch(test::increment_first<int>, {1, 1}, host), "2400");
  CHECK_ELEMENTS(v, test::counting(2000));
  CHECK_ELEMENTS(host, std::vector<int>(600, 5));

  CHECK_REFUSED(gk::argument_error, gk::set_memory_limit(-1), "-1", "negative");
  CHECK(gk::set_memory_limit(100) == 10'000);
  CHECK_THROWS_AS(bytes(1), gk::out_of_memory);
  CHECK(v.get(1999) == 1999);
  gk::set_memory_limit(gk::no_memory_limit);
  CHECK(bytes(20'000).size() == 20'000);
}

TEST_CASE("cached memory gives way under a small limit", "[alone]") {
  check_cache_gives_way(std::size_t{64} << 20);
}

TEST_CASE("cached memory gives way under a limit of 1 GiB", "[large][alone]") {
  check_cache_gives_way(std::size_t{1} << 30);
}

TEST_CASE("threads cannot pass the limit together", "[alone]") {
  gk::set_memory_limit(3000);
  std::vector<bytes> held(8);
  std::atomic<int> refused = 0;
  in_eight_threads([&](std::size_t i) {
    try {
      held[i] = bytes(1000);
    } catch (const gk::out_of_memory&) {
      ++refused;
    }
  });
  CHECK(refused == 5);
  gk::set_memory_limit(gk::no_memory_limit);
}

TEST_CASE("eight threads allocate, reduce and multiply at once") {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  std::vector<std::int64_t> together(8), serial(8);
  in_eight_threads([&](std::size_t i) { together[i] = mixed_work(i); });
  for (std::size_t i = 0; i < 8; ++i) serial[i] = mixed_work(i);
  CHECK_ELEMENTS(together, serial);
  CHECK(gk::memory_stats().live_bytes == live_bytes);
}

#if GPUKIT_CUDA
TEST_CASE("the device's default pool stays the user's", "[alone]") {
  CHECK(bytes(1 << 20).get(0) == 0);
  cudaMemPool_t pool = nullptr;
  gk::check(cudaDeviceGetDefaultMemPool(&pool, gk::current_device().index));
  for (const auto attribute : {cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrReleaseThreshold}) {
    std::uint64_t value = 1;
    gk::check(cudaMemPoolGetAttribute(pool, attribute, &value));
    CHECK(value == 0);
  }
}

TEST_CASE("a failure in the driver's own allocator is handled", "[large][alone]") {
  const std::size_t size = gk::current_device().memory_bytes;
  CHECK_REFUSED(gk::out_of_memory, bytes(size, gk::no_init), std::to_string(size), "free of");
}
#else
TEST_CASE("a small device runs out, unless managed memory may oversubscribe it", "[alone]") {
  const std::size_t original = gk::current_device().memory_bytes;
  gk::emulation::set_memory_size(10'000);
  const bytes first(6000);
  CHECK_REFUSED(gk::out_of_memory, bytes(6000), "4000 bytes", "10000 bytes", "holds 6000");
  CHECK_REFUSED(gk::out_of_memory, gk::managed_buffer<char>(6000), "allow_oversubscription");
  const gk::managed_buffer<char> managed(3000);
  CHECK_REFUSED(gk::out_of_memory, gk::managed_buffer<char>(3000), "allow_oversubscription");

  gk::managed_buffer<int> large(10'000, 1, gk::allow_oversubscription);
  large.resize(20'000, 2);
  CHECK(gk::sum(gk::managed_buffer<int>(large)) == 30'000);
  gk::emulation::set_memory_size(original);
}
#endif
