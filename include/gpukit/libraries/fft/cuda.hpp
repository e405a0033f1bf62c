/// \file
/// Runs a planned Fourier transform with cuFFT.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#if !__has_include(<cufft.h>)
#error "gpukit/fft.hpp needs cuFFT: install the CUDA toolkit's libcufft-dev, and link with -lcufft"
#endif

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/libraries/fft/problem.hpp>
#include <gpukit/runtime/capture_gate.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/recording.hpp>

#include <cufft.h>

#include <cstddef>
#include <cstdlib>

namespace gpukit::inline GPUKIT_ABI::detail {

inline void check_cufft(cufftResult status, const char* function, const fft_extent& signal,
                        source_location caller) {
  if (status == CUFFT_SUCCESS) return;
  const cudaError_t cause = cudaGetLastError();
  if (backend::means_lost_context(cause)) backend::fail(cause, caller);
  if (status == CUFFT_ALLOC_FAILED) {
    refuse<out_of_memory>(caller, {"cuFFT has no memory for a transform of ", signal.rows, " x ",
                                   signal.length, " points; trim_memory() may free some"});
  }
  if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED) {
    refuse(caller, {"a transform of ", signal.rows, " x ", signal.length,
                    (" points is past cuFFT's limits; split the batch, or pad the length to a "
                     "product of 2, 3, 5 and 7")});
  }
  throw cuda_error(text({function, " failed with cufftResult ", static_cast<int>(status)}),
                   cudaErrorUnknown, caller);
}

/// Set once the process is ending, when cuFFT's own state may be gone.
GPUKIT_SHARED_STATE inline constinit bool cufft_is_closing = false;

/// Call it after cuFFT has started: exit handlers run last to first, so this one precedes cuFFT's.
GPUKIT_SHARED_STATE inline void watch_for_cufft_closing() {
  [[maybe_unused]] static const int registered =
      std::atexit([] { __atomic_store_n(&cufft_is_closing, true, __ATOMIC_RELAXED); });
}

/// Owns a cuFFT handle. Destroying one frees tables that queued work may read, so it waits for the
/// device, or during a recording leaves that to the graph.
class cufft_handle : public retained_resource {
 public:
  explicit cufft_handle(int device) : device_(device) {}

  ~cufft_handle() override {
    if (!exists_ || __atomic_load_n(&cufft_is_closing, __ATOMIC_RELAXED)) return;
    ignoring_failure([this] {
      if (scoped_queue.recorder != nullptr) {
        auto& retained = scoped_queue.recorder->retain<cufft_handle>(device_);
        retained.native_ = native_;
        retained.exists_ = true;
        return;
      }
      const on_device owner(device_);
      const capture_gate turn(device_, capture_gate::waiting_for_device);
      backend::wait_for_device({});
      static_cast<void>(cufftDestroy(native_));
    });
  }

  cufftResult create() {
    const cufftResult status = cufftCreate(&native_);
    exists_ = status == CUFFT_SUCCESS;
    return status;
  }

  [[nodiscard]] cufftHandle native() const { return native_; }

 private:
  int device_;
  cufftHandle native_ = 0;
  bool exists_ = false;
};

/// One unscaled transform on `device`, which is current. Threads and streams may share it.
class fft_engine : immovable {
 public:
  fft_engine(const fft_problem& problem, int device, source_location caller)
      : signal_(problem.signal), type_(type_of(problem)), handle_(device) {
    // Planning allocates and frees, which may wait for the whole device.
    const capture_gate turn(device, capture_gate::waiting_for_device);
    check_cufft(handle_.create(), "cufftCreate", signal_, caller);
    check_cufft(cufftSetAutoAllocation(handle_.native(), 0), "cufftSetAutoAllocation", signal_,
                caller);
    long long sizes[] = {static_cast<long long>(signal_.depth),
                         static_cast<long long>(signal_.height),
                         static_cast<long long>(signal_.length)};
    const int rank = 1 + int{signal_.height > 1} + int{signal_.depth > 1};
    const auto batch = static_cast<long long>(signal_.size() / signal_.points());
    // Null layouts mean rows side by side, and cuFFT then ignores the strides and distances.
    const cufftResult status =
        cufftMakePlanMany64(handle_.native(), rank, sizes + (3 - rank), nullptr, 1, 0, nullptr, 1,
                            0, type_, batch, &workspace_bytes_);
    watch_for_cufft_closing();
    check_cufft(status, "cufftMakePlanMany64", signal_, caller);
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

  /// Both arrays are contiguous, and aligned as complex numbers. They do not overlap, unless they
  /// are one complex array. A complex-to-real transform overwrites `in`.
  void enqueue(void* in, void* out, void* workspace, fft_direction direction, const queue& on,
               source_location caller) {
    // Runs of one plan may overlap on the device, since each has its own workspace.
    const lock held(guard_);
    check_cufft(cufftSetStream(handle_.native(), on.is_default() ? nullptr : on.stream),
                "cufftSetStream", signal_, caller);
    if (workspace_bytes_ != 0) {
      check_cufft(cufftSetWorkArea(handle_.native(), workspace), "cufftSetWorkArea", signal_,
                  caller);
    }
    const int sign = direction == fft_direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    const cufftResult status = execute(in, out, sign);
    // The plan may outlive the stream.
    if (!on.is_default()) static_cast<void>(cufftSetStream(handle_.native(), nullptr));
    check_cufft(status, "cufftExec", signal_, caller);
  }

 private:
  static cufftType type_of(const fft_problem& problem) {
    if (problem.kind == fft_kind::real_to_complex) return problem.is_double ? CUFFT_D2Z : CUFFT_R2C;
    if (problem.kind == fft_kind::complex_to_real) return problem.is_double ? CUFFT_Z2D : CUFFT_C2R;
    return problem.is_double ? CUFFT_Z2Z : CUFFT_C2C;
  }

  cufftResult execute(void* in, void* out, int sign) const {
    using narrow = cufftComplex*;
    using wide = cufftDoubleComplex*;
    const cufftHandle plan = handle_.native();
    switch (type_) {
      case CUFFT_R2C:
        return cufftExecR2C(plan, static_cast<float*>(in), static_cast<narrow>(out));
      case CUFFT_D2Z:
        return cufftExecD2Z(plan, static_cast<double*>(in), static_cast<wide>(out));
      case CUFFT_C2R:
        return cufftExecC2R(plan, static_cast<narrow>(in), static_cast<float*>(out));
      case CUFFT_Z2D:
        return cufftExecZ2D(plan, static_cast<wide>(in), static_cast<double*>(out));
      case CUFFT_C2C:
        return cufftExecC2C(plan, static_cast<narrow>(in), static_cast<narrow>(out), sign);
      default:
        return cufftExecZ2Z(plan, static_cast<wide>(in), static_cast<wide>(out), sign);
    }
  }

  fft_extent signal_;
  cufftType type_;
  cufft_handle handle_;
  std::size_t workspace_bytes_ = 0;
  mutex guard_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
