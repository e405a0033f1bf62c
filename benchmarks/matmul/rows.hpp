// The shapes at which each mode is measured.
#pragma once

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <string>
#include <type_traits>

#include "../support/device.hpp"
#include "../support/sampling.hpp"
#include "accuracy.hpp"
#include "product.hpp"

namespace bench {

struct matmul_mode {
  std::string name;
  gk::precision precision;
  target when_large;
  target when_odd{};

  [[nodiscard]] target aim_at(int side) const {
    if (side == 1000) return {0.6};
    if (side == 4097) return when_odd;
    return side >= 4096 ? when_large : target{};
  }
};

struct measured_product {
  times seconds;
  remarks extra;
};

// The error to expect where the peer's is not measured, or is by luck: a few elements may be exact,
// and for tf32 it may use IEEE arithmetic.
template <class T>
double least_error(gk::precision mode, int k) {
  const double epsilon = std::numeric_limits<gk::detail::real_part<T>>::epsilon();
  return mode == gk::precision::tf32 ? 0x1p-12 : epsilon / 8 * (is_complex<T> ? std::sqrt(k) : 1);
}

// Checks every timed result against the peer's.
template <class T>
measured_product measure_product(const std::string& work, gk::precision mode,
                                 const product_shape& shape, int samples) {
  const product<T> operands(shape);
  gk::device_matrix<T> c(shape.batches * shape.m, shape.n), expected(c.rows(), c.cols());
  const auto peer = [&] { operands.by_peer(c.data(), mode); };
  const auto ours = [&] {
    operands.with_arrays(
        c, [&](auto a, auto b, auto out) { gk::matmul(a, b, out, {.precision = mode}); });
  };

  operands.by_peer(expected.data(), mode);
  ours();
  remarks extra;
  if constexpr (!std::is_integral_v<T> && !is_complex<T>) {
    extra.peer_error = relative_error(operands.a(), operands.b(), expected.data());
    extra.gpukit_error = relative_error(operands.a(), operands.b(), c.data());
    require(mode != gk::precision::split || extra.gpukit_error <= 2 * extra.peer_error,
            work + ": its error");
  }
  std::ostringstream plan;
  plan << operands.with_arrays(
      c, [&](auto a, auto b, auto out) { return gk::plan_matmul(a, b, out, {.precision = mode}); });
  extra.note = plan.str();

  // Elements have a deviation of sqrt(k) / 3. The bound is the peer's own error, far in its tail.
  const double tolerance =
      100 * std::max(extra.peer_error, least_error<T>(mode, shape.k)) * std::sqrt(shape.k) / 3;
  const auto sample = [&](const auto& call) {
    poison(c);
    const double seconds = device_seconds(call);
    require_each(c.size(), elements_agree<T>{c.data(), expected.data(), tolerance}, work);
    return seconds;
  };
  return {in_turn(samples, sample, peer, ours), extra};
}

template <class T>
void product_row(report& rows, const matmul_mode& mode, const std::string& size,
                 const product_shape& shape, target aim = {}) {
  const std::string work = mode.name + ", " + size;
  if (!rows.wants(work)) return;
  constexpr bool integers = std::is_integral_v<T>;
  const double operations = 2.0 * shape.m * shape.n * shape.k;
  const bool slow = integers ? operations > 1e11 : operations > 1e12 && sizeof(T) > 2;
  const auto [seconds, extra] = measure_product<T>(work, mode.precision, shape, slow ? 7 : 21);
  rows.add(work, integers ? "16 x 16 tiled kernel" : "cuBLAS", seconds, aim,
           {operations / 1e12, integers ? "TOP/s" : "TFLOP/s"}, extra);
}

template <class T>
void mode_rows(report& rows, const matmul_mode& mode) {
  for (const int side : {256, 512, 1000, 2048, 4096, 4097, 8192}) {
    product_row<T>(rows, mode, std::to_string(side), {side, side, side}, mode.aim_at(side));
  }
  product_row<T>(rows, mode, "tall", {262'144, 64, 256});
  product_row<T>(rows, mode, "wide", {64, 262'144, 256});
  product_row<T>(rows, mode, "long k", {128, 128, 262'144});
  product_row<T>(rows, mode, "A'B", {4096, 4096, 4096, true, false});
  product_row<T>(rows, mode, "AB'", {4096, 4096, 4096, false, true});
  product_row<T>(rows, mode, "A'B'", {4096, 4096, 4096, true, true});
}

}  // namespace bench
