/// \file
/// Kernels that are slow on a GPU, so that work which is wrongly ordered with them overtakes them.
/// The CPU back end finishes each call before the next, and there they do not wait.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>

namespace test {

/// Spins for `cycles` of the GPU's clock, or until `*stop` is set.
GPUKIT_FN inline void spin([[maybe_unused]] long long cycles,
                           [[maybe_unused]] const volatile int* stop = nullptr) {
#ifdef __CUDA_ARCH__
  const long long start = clock64();
  while (clock64() - start < cycles && (stop == nullptr || *stop == 0)) __nanosleep(1000);
#endif
}

template <class T>
__global__ void late_fill_kernel(gpukit::device_span<T> out, T value) {
  spin(40'000'000);
  for (const std::size_t i : gpukit::grid_stride(out.size())) out[i] = value;
}

/// Queues a kernel that writes `value` to all of `out` about 20 ms after it starts.
template <class Array>
void late_fill(Array& out, typename Array::value_type value) {
  gpukit::launch_async(late_fill_kernel<typename Array::value_type>, {1, 256}, out, value);
}

template <class T>
__global__ void hold_kernel(const T* released) {
  spin(2'000'000'000, released);
}

/// Keeps the current stream busy until it is destroyed, or for about a second if a call waits.
class held_stream : gpukit::detail::immovable {
 public:
  held_stream() {
    gpukit::launch_async(hold_kernel<int>, {1, 1}, released_);
    end_.record();
  }
  ~held_stream() { *static_cast<volatile int*>(released_.data()) = 1; }

  [[nodiscard]] bool nothing_waited() const { return GPUKIT_CUDA == 0 || !end_.done(); }

 private:
  gpukit::pinned_buffer<int> released_{0};
  gpukit::event end_;
};

/// A stream that the user made with CUDA's own calls.
class users_stream : gpukit::detail::immovable {
 public:
  explicit users_stream(bool blocking)
      : native_(gpukit::detail::backend::create_stream(
            blocking ? order::with_default : order::independent, {})) {}
  ~users_stream() { gpukit::detail::backend::destroy_stream(native_); }

  [[nodiscard]] cudaStream_t native() const { return native_; }

 private:
  using order = gpukit::detail::stream_order;
  cudaStream_t native_;
};

/// Runs `scenario` twice. Loading a kernel for its first launch may wait for the device, which
/// would hide a missing dependency.
template <class Scenario>
void cold_and_warm(const Scenario& scenario) {
  scenario();
  scenario();
}

}  // namespace test
