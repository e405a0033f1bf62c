// Errors, devices, streams, events and graphs.
#pragma once

#include <string_view>
#include <utility>

#include "../expect.hpp"

namespace released {

template <class Error, class... Details>
Error checked_error(Details... details) {
  static_assert(std::derived_from<Error, gk::error> &&
                std::derived_from<Error, std::runtime_error>);
  const gk::source_location caller = gk::source_location::current();
  Error error("the reason", details..., caller);
  expect(error.where().line() == caller.line());
  expect(std::string_view(Error("the reason", details...).what()).find("the reason") !=
         std::string_view::npos);
  return error;
}

inline void use_errors() {
  checked_error<gk::error>();
  checked_error<gk::argument_error>();
  checked_error<gk::launch_error>();
  checked_error<gk::out_of_memory>();
  checked_error<gk::no_device>();
  checked_error<gk::numerical_error>();
  expect(checked_error<gk::kernel_fault>(true).must_restart());
  expect(checked_error<gk::cuda_error>(7).code() == 7);
  gk::check(cudaSuccess);
  expect_throw<gk::out_of_memory>([] { gk::check(cudaErrorMemoryAllocation); });
  expect_throw<gk::argument_error>([] { const gk::device_vector<float> x(-1); });
}

inline void use_devices() {
  expect(gk::available() && !gk::describe().empty());
  const std::vector<gk::device_info> all = gk::devices();
  const gk::device_scope by_index(0), by_description(all.front());
  const gk::device_info& device = gk::current_device();
  expect(device.index == 0 && !device.name.empty() && device.memory_bytes > 0);
  expect(device.compute_major >= 7 && device.compute_minor >= 0 && device.multiprocessors > 0);
  expect(device.max_threads_per_block == 1024 && device.max_threads.z == 64);
  expect(device.max_blocks.y == 65535 && device.max_shared_bytes >= 49152);
  gk::synchronize();
#if !GPUKIT_CUDA
  const std::size_t bytes = device.memory_bytes;
  gk::emulation::set_device_count(2);
  gk::emulation::set_memory_size(1 << 30);
  expect(gk::devices().size() == 2 && gk::devices()[1].memory_bytes == 1 << 30);
  gk::emulation::set_memory_size(bytes);
  gk::emulation::set_device_count(1);
#endif
}

inline void use_streams() {
  gk::stream made, other;
  other = gk::stream(std::move(made));
  const gk::stream_view& view = other;
  {
    const gk::stream_scope scope(other);
    expect(scope.native() == view.native() && gk::current_stream().native() == view.native());
  }
  {
    const gk::stream_scope scope(view.native());
    expect(scope.native() == view.native());
  }
  gk::event first = view.record(), second;
  gk::current_stream().wait(first);
  second.record();
  second.record(other);
  first = gk::event(std::move(second));
  first.synchronize();
  view.synchronize();
  cudaEvent_t handle = first.native();
  expect(first.done() && handle != nullptr && view.done() && view.device() == 0);
}

inline void use_graphs() {
  gk::device_vector<float> x(1);
  gk::graph recorded = gk::graph::record([&] { x += 1.0F; }), step;
  step = gk::graph(std::move(recorded));
  step.run();
  step.run_async();
  expect_elements(x, {2});
}

inline void use_runtime() {
  use_errors();
  use_devices();
  use_streams();
  use_graphs();
}

}  // namespace released
