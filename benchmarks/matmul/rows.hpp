// The shapes at which each mode is measured.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cmath>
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

template <class T>
void product_row(report& rows, const matmul_mode& mode, const std::string& size,
                 const product_shape& shape, target aim = {}) {
  const std::string work = mode.name + ", " + size;
  if (!rows.wants(work)) return;
  constexpr bool integers = std::is_integral_v<T>;
  const product<T> operands(shape);
  gk::device_matrix<T> c(shape.m, shape.n), expected(shape.m, shape.n);
  const auto peer = [&] { operands.by_peer(c.data(), mode.precision); };
  const auto ours = [&] {
    gk::matmul(operands.a(), operands.b(), c, {.precision = mode.precision});
  };

  operands.by_peer(expected.data(), mode.precision);
  ours();
  remarks extra;
  if constexpr (!integers) {
    extra.peer_error = relative_error(operands.a(), operands.b(), expected.data());
    extra.gpukit_error = relative_error(operands.a(), operands.b(), c.data());
    require(mode.precision != gk::precision::split || extra.gpukit_error <= 2 * extra.peer_error,
            work + ": its error");
  }
  std::ostringstream plan;
  plan << gk::plan_matmul(operands.a(), operands.b(), c, {.precision = mode.precision});
  extra.note = plan.str();

  // Elements have a deviation of sqrt(k) / 3. The bound is the peer's own error, far in its tail.
  const double tolerance = 100 * extra.peer_error * std::sqrt(shape.k) / 3;
  const auto sample = [&](const auto& call) {
    poison(c);
    const double seconds = device_seconds(call);
    require_each(c.size(), is_near<T>{c.data(), expected.data(), tolerance}, work);
    return seconds;
  };
  const double operations = 2.0 * shape.m * shape.n * shape.k;
  const bool slow = integers ? operations > 1e11 : operations > 1e12 && sizeof(T) > 2;
  const int samples = slow ? 7 : 21;
  rows.add(work, integers ? "16 x 16 tiled kernel" : "cuBLAS", in_turn(samples, sample, peer, ours),
           aim, {operations / 1e12, integers ? "TOP/s" : "TFLOP/s"}, extra);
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
