// Fourier transforms beside cuFFT, whose plan and workspace are made before the timing.
#pragma once

#include <gpukit/fft.hpp>

#include <cufft.h>

#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>

#include "../support/device.hpp"
#include "../support/report.hpp"
#include "../support/sampling.hpp"

namespace bench {
namespace fourier {

using number = gk::complex<float>;

inline void check(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT status " + std::to_string(status));
}

struct sizes {
  int rows;
  int length;
  bool both_axes = false;

  [[nodiscard]] std::size_t count() const {
    return static_cast<std::size_t>(rows) * static_cast<std::size_t>(length);
  }
  [[nodiscard]] std::string text() const {
    return std::to_string(rows) + " x " + std::to_string(length);
  }
};

class bare_plan {
 public:
  bare_plan(sizes of, cufftType type) {
    check(of.both_axes ? cufftPlan2d(&handle_, of.rows, of.length, type)
                       : cufftPlanMany(&handle_, 1, &of.length, nullptr, 1, 0, nullptr, 1, 0, type,
                                       of.rows));
  }
  bare_plan(const bare_plan&) = delete;
  bare_plan& operator=(const bare_plan&) = delete;
  ~bare_plan() { cufftDestroy(handle_); }

  [[nodiscard]] cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

inline cufftComplex* native(gk::device_matrix<number>& m) {
  return reinterpret_cast<cufftComplex*>(m.data());
}

// A template, so that a header may define it.
template <class Quad>
__global__ void scale_quads(const Quad* in, Quad* out, std::size_t count, float factor) {
  const std::size_t i = gk::global_index();
  if (i >= count) return;
  const Quad v = in[i];
  out[i] = {v.x * factor, v.y * factor, v.z * factor, v.w * factor};
}

// The scaling that cuFFT leaves to its caller, 16 bytes a thread. The size must be even.
inline void scale(const gk::device_matrix<number>& in, gk::device_matrix<number>& out,
                  std::size_t points) {
  const std::size_t count = in.size() / 2;
  scale_quads<<<static_cast<unsigned>((count + 255) / 256), 256>>>(
      reinterpret_cast<const float4*>(in.data()), reinterpret_cast<float4*>(out.data()), count,
      1 / static_cast<float>(points));
}

template <class T>
gk::device_matrix<T> random_matrix(sizes of) {
  gk::device_matrix<T> values(of.rows, of.length, gk::no_init);
  write_random<<<1024, 256>>>(reinterpret_cast<float*>(values.data()),
                              of.count() * sizeof(T) / sizeof(float), 1);
  gk::check(cudaGetLastError());
  return values;
}

struct close_to {
  const float* found;
  const float* wanted;
  float tolerance;

  __device__ bool operator()(std::size_t i) const {
    return fabsf(found[i] - wanted[i]) <= tolerance;
  }
};

// Both sides write `out`, and each run must give what the peer's first did. `typical` is the size
// of an element of that.
template <class T, class Peer, class Ours>
void add_row(report& rows, const std::string& work, const char* peer_name,
             gk::device_matrix<T>& out, double typical, const Peer& peer, const Ours& ours) {
  peer();
  const gk::device_matrix<T> expected = out;
  const close_to is_close{reinterpret_cast<const float*>(out.data()),
                          reinterpret_cast<const float*>(expected.data()),
                          static_cast<float>(1e-4 * typical)};
  const auto sample = [&](const auto& run) {
    poison(out);
    const double seconds = device_seconds(run);
    require_each(out.size() * sizeof(T) / sizeof(float), is_close, work);
    return seconds;
  };
  rows.add(work, peer_name, in_turn(20, sample, peer, ours), {0.95});
}

inline void complex_rows(report& rows, sizes of) {
  const std::string forward = (of.both_axes ? "fft2, " : "fft, ") + of.text();
  const std::string inverse = "i" + forward;
  if (!rows.wants(forward) && !rows.wants(inverse)) return;
  auto x = random_matrix<number>(of);
  auto out = gk::similar(x);
  const bare_plan plan(of, CUFFT_C2C);
  const std::size_t points = of.both_axes ? of.count() : static_cast<std::size_t>(of.length);
  const double growth = std::sqrt(static_cast<double>(points));
  if (rows.wants(forward)) {
    add_row(
        rows, forward, "cufftExecC2C", out, growth,
        [&] { check(cufftExecC2C(plan.get(), native(x), native(out), CUFFT_FORWARD)); },
        [&] { of.both_axes ? gk::fft2(x, out) : gk::fft(x, out); });
  }
  if (rows.wants(inverse)) {
    const auto peer = [&] {
      check(cufftExecC2C(plan.get(), native(x), native(out), CUFFT_INVERSE));
      scale(out, out, points);
    };
    add_row(rows, inverse, "cufftExecC2C, scale", out, 1 / growth, peer,
            [&] { of.both_axes ? gk::ifft2(x, out) : gk::ifft(x, out); });
  }
}

inline void real_rows(report& rows, sizes of) {
  const std::string forward = "rfft, " + of.text();
  const std::string inverse = "i" + forward;
  if (!rows.wants(forward) && !rows.wants(inverse)) return;
  auto x = random_matrix<float>(of);
  auto spectrum = gk::rfft(x);
  if (rows.wants(forward)) {
    const bare_plan plan(of, CUFFT_R2C);
    add_row(
        rows, forward, "cufftExecR2C", spectrum, std::sqrt(of.length),
        [&] { check(cufftExecR2C(plan.get(), x.data(), native(spectrum))); },
        [&] { gk::rfft(x, spectrum); });
  }
  if (rows.wants(inverse)) {
    const bare_plan plan(of, CUFFT_C2R);
    auto copy = gk::similar(spectrum);
    // cuFFT overwrites its input, so one pass both copies and scales it.
    const auto peer = [&] {
      scale(spectrum, copy, static_cast<std::size_t>(of.length));
      check(cufftExecC2R(plan.get(), native(copy), x.data()));
    };
    add_row(rows, inverse, "scale, cufftExecC2R", x, 1, peer, [&] { gk::irfft(spectrum, x); });
  }
}

}  // namespace fourier

inline void fft_rows(report& rows) {
  fourier::complex_rows(rows, {1, 1 << 26});
  fourier::complex_rows(rows, {16384, 4096});
  fourier::complex_rows(rows, {8192, 8192, true});
  fourier::real_rows(rows, {32768, 4096});
}

}  // namespace bench
