/// \file
/// Runs a planned Fourier transform on the CPU back end, a line at a time, in double precision.
#pragma once

#include <gpukit/core/config.hpp>

#if !GPUKIT_CUDA
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/libraries/fft/cpu_line.hpp>
#include <gpukit/libraries/fft/problem.hpp>
#include <gpukit/runtime/queue.hpp>

#include <complex>
#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Guards every engine's scratch. An engine is destroyed, so it cannot own a process_mutex.
GPUKIT_SHARED_STATE inline constinit process_mutex one_transform_at_a_time;

/// One unscaled transform. Threads and streams may share it.
class fft_engine : immovable {
 public:
  fft_engine(const fft_problem& problem, int /*device*/, source_location caller)
      : problem_(problem),
        along_row_(within_limit(problem.signal.length, caller)),
        along_height_(within_limit(problem.signal.height, caller)),
        along_depth_(within_limit(problem.signal.depth, caller)) {}

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): as on the CUDA back end
  [[nodiscard]] std::size_t workspace_bytes() const { return 0; }

  /// Both arrays are contiguous. They do not overlap, unless they are one complex array. A
  /// complex-to-real transform overwrites `in`.
  void enqueue(void* in, void* out, void* /*workspace*/, fft_direction direction, const queue& on,
               source_location caller) {
    // The inverse is the forward transform between two conjugations.
    const double sign = direction == fft_direction::forward ? 1 : -1;
    backend::submit(on.stream, caller, [this, in, out, sign](source_location /*caller*/) {
      const lock held(one_transform_at_a_time);
      if (problem_.is_double) {
        run(static_cast<double*>(in), static_cast<double*>(out), sign);
      } else {
        run(static_cast<float*>(in), static_cast<float*>(out), sign);
      }
    });
  }

 private:
  static std::size_t within_limit(std::size_t length, source_location caller) {
    if (length > line_transform::max_length) {
      refuse(caller, {"a transform of length ", length, " is over the CPU back end's limit of ",
                      line_transform::max_length});
    }
    return length;
  }

  /// Fills `line` from `count` numbers that are `stride` reals apart. The rest of a longer line
  /// gets their conjugates, in reverse.
  template <class Real>
  static void read(fft_line& line, const Real* from, std::size_t count, std::size_t stride,
                   double sign) {
    for (std::size_t k = 0; k < count; ++k) {
      line[k] = {from[k * stride], stride == 1 ? 0 : sign * from[k * stride + 1]};
    }
    for (std::size_t k = count; k < line.size(); ++k) line[k] = std::conj(line[line.size() - k]);
  }

  template <class Real>
  static void write(const fft_line& line, Real* to, std::size_t count, std::size_t stride,
                    double sign) {
    for (std::size_t k = 0; k < count; ++k) {
      to[k * stride] = static_cast<Real>(line[k].real());
      if (stride != 1) to[k * stride + 1] = static_cast<Real>(sign * line[k].imag());
    }
  }

  /// Offsets count `Real`s: a real number has one part, and a complex number two.
  template <class Real>
  void run(Real* in, Real* out, double sign) {
    const std::size_t in_parts = problem_.kind == fft_kind::real_to_complex ? 1 : 2;
    const std::size_t out_parts = problem_.kind == fft_kind::complex_to_real ? 1 : 2;
    const std::size_t in_length = problem_.input_length();
    const std::size_t out_length = problem_.output_length();
    if (out_parts == 1) run_across_rows(in, in_length, sign);
    fft_line line(problem_.signal.length);
    for (std::size_t i = 0; i < problem_.signal.rows; ++i) {
      read(line, in + i * in_length * in_parts, in_length, in_parts, sign);
      along_row_(line);
      write(line, out + i * out_length * out_parts, out_length, out_parts, sign);
    }
    if (out_parts == 2) run_across_rows(out, out_length, sign);
  }

  /// Transforms rows of `width` complex numbers in place, along the two axes before theirs.
  template <class Real>
  void run_across_rows(Real* data, std::size_t width, double sign) {
    const fft_extent& signal = problem_.signal;
    const auto along = [&](line_transform& transform, std::size_t extent, std::size_t inner) {
      fft_line line(extent);
      for (std::size_t i = 0; extent > 1 && i < signal.rows * width / extent; ++i) {
        Real* const first = data + 2 * (i / inner * extent * inner + i % inner);
        read(line, first, extent, 2 * inner, sign);
        transform(line);
        write(line, first, extent, 2 * inner, sign);
      }
    };
    along(along_height_, signal.height, width);
    along(along_depth_, signal.depth, signal.height * width);
  }

  fft_problem problem_;
  line_transform along_row_;
  line_transform along_height_;
  line_transform along_depth_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
