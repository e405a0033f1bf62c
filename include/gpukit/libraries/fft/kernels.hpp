/// \file
/// The device code around a Fourier transform: conversion, scaling, and two special cases.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/libraries/fft/problem.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Converts a number to `To`, and multiplies it by `factor`.
template <class To>
struct scaled_to : library_operator {
  real_part<To> factor;

  template <class From>
  __device__ To operator()(const From& x) const {
    if constexpr (complex_number<From>) {
      return To(x) * factor;
    } else {
      return To(static_cast<real_part<To>>(x) * factor);
    }
  }
};

/// In a real signal's spectrum, bin 0 of a row is the conjugate of bin 0 of the row with the
/// opposite frequencies, which for one axis is the row itself. So is the last bin, if the length is
/// even. This enforces that symmetry: NumPy ignores what breaks it, but cuFFT's result is
/// undefined.
template <class Real>
__global__ void make_end_bins_hermitian(complex<Real>* spectra, const fft_extent signal) {
  const std::size_t bins = signal.length / 2 + 1;
  for (const std::size_t i : grid_stride(signal.rows)) {
    const row_and_col in_plane = split_index(i, signal.height);
    const row_and_col plane = split_index(in_plane.row, signal.depth);
    const auto opposite_of = [](std::size_t k, std::size_t extent) {
      return k == 0 ? 0 : extent - k;
    };
    const std::size_t opposite =
        (plane.row * signal.depth + opposite_of(plane.col, signal.depth)) * signal.height +
        opposite_of(in_plane.col, signal.height);
    if (opposite < i) continue;
    const auto pair = [&](std::size_t bin) {
      complex<Real>& own = spectra[i * bins + bin];
      complex<Real>& other = spectra[opposite * bins + bin];
      const complex<Real> mean = i == opposite ? complex<Real>(own.real())
                                               : complex<Real>(own.real() / 2 + other.real() / 2,
                                                               own.imag() / 2 - other.imag() / 2);
      other = complex<Real>(mean.real(), -mean.imag());
      own = mean;
    };
    pair(0);
    if (signal.length % 2 == 0) pair(bins - 1);
  }
}

/// The transform of `count` signals of one point each.
template <class From, class To>
__global__ void transform_single_points(const From* in, To* out, std::size_t count) {
  for (const std::size_t i : grid_stride(count)) {
    if constexpr (complex_number<To>) {
      out[i] = in[i];
    } else {
      out[i] = in[i].real();
    }
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
