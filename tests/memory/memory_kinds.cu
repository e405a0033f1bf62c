#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"
#include "support/ordering.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

namespace {

constexpr int size = 10'007;

__global__ void note_address(int* data, std::uintptr_t* address) {
  *address = reinterpret_cast<std::uintptr_t>(data);
  data[1] = -data[1];
}

struct twice {
  GPUKIT_FN int operator()(int x) const { return 2 * x; }
};

void check_ordinary_work() {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  {
    gk::managed_buffer<int> managed(size, 1);
    gk::device_vector<int> device(test::counting(size));
    managed[5] = 100;
    managed += device;
    CHECK(managed[5] == 105);
    managed.resize(size + 1, 7);
    CHECK(gk::sum(managed) == size * (size + 1) / 2 + 99 + 7);
    const gk::graph g = gk::graph::record([&] { device += gk::device_vector<int>(size, 2); });
    g.run();
    CHECK(device.get(1) == 3);
  }
  gk::trim_memory();
  CHECK(gk::memory_stats().live_bytes == live_bytes);
  CHECK(test::next_call_works());
}

void check_free_follows_other_streams() {
  const test::users_stream own(false);
  test::cold_and_warm([&] {
    gk::device_vector<int> old(size);
    {
      const gk::stream_scope scope(own.native());
      test::late_fill(old, 1);
    }
    old.clear();
    const gk::device_vector<int> fresh(size);
    gk::synchronize();
    CHECK_ELEMENTS(fresh, std::vector<int>(size));
  });
}

}  // namespace

TEST_CASE("a pinned_buffer is a container and a host range", "[sanitize]") {
  STATIC_CHECK(std::ranges::contiguous_range<gk::pinned_buffer<int>>);
  STATIC_CHECK(std::is_nothrow_move_constructible_v<gk::pinned_buffer<int>>);
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  gk::pinned_buffer listed{3, 1, 2};
  CHECK(gk::memory_stats().live_bytes == live_bytes);
  const gk::pinned_buffer<int> copy = listed;
  std::ranges::sort(listed);
  listed.resize(4, 9);
  CHECK_ELEMENTS(listed, {1, 2, 3, 9});
  CHECK_ELEMENTS(copy, {3, 1, 2});
  CHECK_ELEMENTS(gk::pinned_buffer<int>(2), {0, 0});
  CHECK_ELEMENTS(gk::pinned_buffer(gk::device_vector<int>(copy) + 1), {4, 2, 3});
  CHECK(gk::pinned_buffer<int>(0).data() == nullptr);
  CHECK_REFUSED(gk::argument_error, gk::pinned_buffer<int>(-1), "-1");

  const test::simulation conditions({.pinning_fails = true});
  CHECK_REFUSED(gk::out_of_memory, listed.resize(5), "cannot pin", "20 bytes");
  CHECK_ELEMENTS(listed, {1, 2, 3, 9});
}

TEST_CASE("kernels use pinned memory where it is", "[sanitize]") {
  gk::pinned_buffer<int> pinned(test::counting(size));
  std::uintptr_t address = 0;
  gk::launch(note_address, {1, 1}, pinned, gk::out(address));
  CHECK(address == reinterpret_cast<std::uintptr_t>(pinned.data()));
  CHECK(pinned[1] == -1);
  gk::launch(note_address, {1, 1}, pinned.data(), gk::out(address));
  CHECK(pinned[1] == 1);

  const std::size_t allocations = gk::memory_stats().allocations;
  gk::transform(pinned, std::span(pinned), twice{});
  CHECK(pinned[size - 1] == 2 * (size - 1));
  CHECK(gk::sum(pinned) == size * (size - 1));
  CHECK(gk::memory_stats().allocations == allocations);
}

TEST_CASE("pinned operands may alias, and may be read many times", "[sanitize]") {
  gk::pinned_buffer<int> v{1, 2, 3, 4};
  gk::transform(v.subspan(0, 3), v.subspan(1, 3), twice{});
  CHECK_ELEMENTS(v, {1, 2, 4, 6});
  gk::copy(v.subspan(1, 3), v.subspan(0, 3));
  CHECK_ELEMENTS(v, {2, 4, 6, 6});
  const auto square = gk::as_matrix(v, 2, 2);
  gk::matmul(square, square, square);
  CHECK_ELEMENTS(v, {28, 32, 48, 60});
}

TEST_CASE("a call that writes pinned or managed memory has finished when it returns") {
  gk::device_vector<int> device(size);
  gk::pinned_buffer<int> pinned(size);
  gk::managed_buffer<int> managed(size);
  int value = 0;
  test::cold_and_warm([&] {
    test::late_fill(device, ++value);
    gk::copy(device, pinned);
    CHECK(pinned[size - 1] == value);
    test::late_fill(device, ++value);
    pinned = device + 1;
    CHECK(pinned[size - 1] == value + 1);
    test::late_fill(device, ++value);
    managed = device + 1;
    CHECK(managed[size - 1] == value + 1);
  });
}

TEST_CASE("a device without memory pools works", "[sanitize]") {
  const test::simulation conditions({.no_memory_pools = true});
  check_ordinary_work();
  check_free_follows_other_streams();
}

TEST_CASE("without concurrent managed access, no kernel outlasts a call") {
  const test::simulation conditions({.no_concurrent_managed_access = true});
  check_ordinary_work();
  gk::device_vector<int> device(size);
  test::late_fill(device, 1);
  {
    const gk::managed_buffer<int> managed(1);
    CHECK(gk::current_stream().done());
    test::late_fill(device, 2);
    device += 1;
    CHECK(gk::current_stream().done());
  }
  // The program may have managed memory that is not in a managed_buffer.
  test::late_fill(device, 3);
  device += 1;
  CHECK(gk::current_stream().done());
}

TEST_CASE("memory can come from plain cudaMalloc, and is freed the way that it came") {
  gk::device_vector<int> pooled(size, 1);
  CHECK(gk::set_memory_source(gk::memory_source::cuda_malloc) == gk::memory_source::pool);
  gk::device_vector<int> plain(pooled);
  pooled.clear();
  check_ordinary_work();
  check_free_follows_other_streams();
  CHECK(gk::set_memory_source(gk::memory_source::pool) == gk::memory_source::cuda_malloc);
  CHECK(gk::sum(plain) == size);
#if GPUKIT_CUDA
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, plain.data()) == cudaSuccess);
#endif
  plain.clear();
  CHECK(test::next_call_works());
}

#if GPUKIT_CUDA
TEST_CASE("a call prefetches managed memory, if the device can") {
  const int device = gk::current_device().index;
  if (!gk::detail::has_concurrent_managed_access(device, {})) SKIP("this device cannot");
  for (const bool concurrent : {true, false}) {
    const test::simulation conditions({.no_concurrent_managed_access = !concurrent});
    const gk::managed_buffer<int> managed(1 << 20, 1);
    CHECK(gk::sum(managed) == 1 << 20);
    const auto last_prefetched_to = [&managed] {
      int location = cudaInvalidDeviceId;
      gk::check(cudaMemRangeGetAttribute(&location, sizeof location,
                                         cudaMemRangeAttributeLastPrefetchLocation, managed.data(),
                                         managed.size() * sizeof(int)));
      return location;
    };
    CHECK(last_prefetched_to() == (concurrent ? device : cudaInvalidDeviceId));
    CHECK(*managed.begin() == 1);
    CHECK(last_prefetched_to() == (concurrent ? cudaCpuDeviceId : cudaInvalidDeviceId));
  }
}
#endif
