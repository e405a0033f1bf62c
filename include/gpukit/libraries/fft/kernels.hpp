/// \file
/// The device code around a Fourier transform: conversion, scaling, and two special cases.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/operators.hpp>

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

/// A real signal's spectrum is real at frequency 0 and, for an even length, in its last bin. NumPy
/// ignores the imaginary parts there, whereas cuFFT's result is undefined unless they are 0.
template <class Real>
__global__ void make_end_bins_real(complex<Real>* spectra, std::size_t rows, std::size_t length) {
  const std::size_t bins = length / 2 + 1;
  for (const std::size_t i : grid_stride(rows)) {
    complex<Real>* const row = spectra + i * bins;
    row[0] = row[0].real();
    if (length % 2 == 0) row[bins - 1] = row[bins - 1].real();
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
