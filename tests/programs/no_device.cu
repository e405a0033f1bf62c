// With no device, the queries answer, empty containers work, and everything else throws no_device.
#include <gpukit/gpukit.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace gk = gpukit;

namespace {

int failures = 0;

__global__ void do_nothing() {}

void expect(bool condition, gk::source_location caller = gk::source_location::current()) {
  if (condition) return;
  std::printf("%s:%u: failed\n", caller.file_name(), caller.line());
  ++failures;
}

bool says_why(const std::string& text) { return text.find("no usable") != std::string::npos; }

template <class Call>
void expect_no_device(const Call& call,
                      gk::source_location caller = gk::source_location::current()) {
  try {
    static_cast<void>(call());
    expect(false, caller);
  } catch (const gk::no_device& thrown) {
    expect(thrown.where().line() == caller.line() && says_why(thrown.what()), caller);
  }
}

}  // namespace

int main() {
#if !GPUKIT_CUDA
  gk::emulation::set_device_count(0);
#endif
  expect(!gk::available());
  expect(gk::devices().empty());
  expect(says_why(gk::describe()));
  expect(gk::device_vector<int>(0).to_host().empty());
  expect(gk::device_matrix<int>(0, 3).empty());

  std::vector<int> host{1, 2};
  expect_no_device([] { return gk::current_device(); });
  expect_no_device([] { return gk::device_scope(0); });
  expect_no_device([] { gk::synchronize(); });
  expect_no_device([] { return gk::memory_stats(); });
  expect_no_device([] { return gk::set_memory_limit(100); });
  expect_no_device([] { gk::trim_memory(); });
  expect_no_device([] { return gk::device_vector<int>(1); });
  expect_no_device([] { return gk::managed_buffer<int>(1); });
  expect_no_device([] { return gk::device_matrix<int>(1, 1); });
  expect_no_device([] { gk::launch(do_nothing, {.threads = 1}); });
  expect_no_device([] { return gk::launch_config::resident(do_nothing); });
  expect_no_device([] { return gk::timer(); });
  expect_no_device([] { return gk::time([] {}); });
  expect_no_device([&] { gk::fill(host, 0); });
  expect_no_device([&] { return gk::sum(host); });
  expect(host[1] == 2);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
