#include "support/checks.hpp"
#include "support/data.hpp"

#include <functional>
#include <thread>

TEST_CASE("the current device is described") {
  STATIC_CHECK(noexcept(gk::available()));
  STATIC_CHECK(gk::backend_name == (GPUKIT_CUDA != 0 ? "cuda" : "cpu"));
  REQUIRE(gk::available());

  const gk::device_info& device = gk::current_device();
  CHECK(gk::devices().at(device.index).name == device.name);
  CHECK(device.compute_major >= 7);
  CHECK(device.memory_bytes > 0);
  CHECK(device.multiprocessors > 0);
  CHECK(device.max_threads_per_block == 1024);
  CHECK(device.max_threads == gk::extent3(1024, 1024, 64));
  CHECK(device.max_blocks == gk::extent3(INT32_MAX, 65535, 65535));
  CHECK(device.max_shared_bytes >= 49152);
  test::check_mentions(gk::describe(),
                       {"gpukit", std::string(gk::backend_name), device.name, "MiB free"});
  CHECK_NOTHROW(gk::synchronize());
}

TEST_CASE("device_scope refuses a device that is not there") {
  const std::size_t count = gk::devices().size();
  CHECK_REFUSED(gk::argument_error, gk::device_scope(count), "device " + std::to_string(count),
                "below " + std::to_string(count));
  CHECK_REFUSED(gk::argument_error, gk::device_scope(-1), "-1", "negative");
  const gk::device_scope scope(gk::devices().front());
  CHECK(gk::current_device().index == 0);
}

#if !GPUKIT_CUDA
namespace {

gk::device_vector<int> made_on(int device, const std::vector<int>& values) {
  const gk::device_scope scope(device);
  return values;
}

std::size_t live_bytes_on(int device) {
  const gk::device_scope scope(device);
  return gk::memory_stats().live_bytes;
}

}  // namespace

TEST_CASE("scopes nest, and belong to their thread", "[alone]") {
  gk::emulation::set_device_count(3);
  CHECK(gk::devices().size() == 3);
  {
    const gk::device_scope outer(1);
    {
      const gk::device_scope inner(gk::devices()[2]);
      CHECK(gk::current_device().index == 2);
      int elsewhere = -1;
      std::thread([&] { elsewhere = gk::current_device().index; }).join();
      CHECK(elsewhere == 0);
    }
    CHECK(gk::current_device().index == 1);
  }
  CHECK(gk::current_device().index == 0);
  CHECK_REFUSED(gk::argument_error, gk::emulation::set_device_count(65), "count 65", "below 65");
  gk::emulation::set_device_count(1);
}

TEST_CASE("a vector is resized and freed on its own device", "[alone]") {
  gk::emulation::set_device_count(2);
  {
    gk::device_vector<int> away = made_on(1, {1, 2, 3});
    away.resize(4, 9);
    CHECK_ELEMENTS(away, {1, 2, 3, 9});
    CHECK(live_bytes_on(1) == 16);
    CHECK(live_bytes_on(0) == 0);
  }
  CHECK(live_bytes_on(1) == 0);
  CHECK(gk::current_device().index == 0);
  gk::emulation::set_device_count(1);
}

TEST_CASE("another device's data can be copied, but not computed on", "[alone]") {
  gk::emulation::set_device_count(2);
  gk::device_vector<int> away = made_on(1, {1, 2, 3, 4});
  CHECK_REFUSED(gk::argument_error, gk::sum(away), "on device 1", "device 0 is current");
  CHECK_REFUSED(gk::argument_error, gk::fill(away, 0), "device_scope(1)");
  CHECK_REFUSED(gk::argument_error, gk::launch(test::increment_first<int>, {1, 1}, away),
                "device 1");
  CHECK_REFUSED(gk::argument_error, gk::launch(test::increment_first<int>, {1, 1}, away.data()),
                "device 1");

  const gk::device_vector<int> here = away;
  CHECK(gk::sum(here) == 10);
  gk::copy(gk::transpose(gk::as_matrix(here, 2, 2)), away);
  const gk::device_scope scope(1);
  CHECK_ELEMENTS(away + 0, {1, 3, 2, 4});
}
#endif
