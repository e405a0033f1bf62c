// Single statements on tensors: beside the best of the Python libraries, and beside vectors.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <string>

#include "../arrays/matrix.hpp"
#include "../support/python.hpp"
#include "checks.hpp"

namespace bench {

inline void scan_row(report& rows, const std::string& work, std::size_t height, std::size_t width,
                     int axis, target aim) {
  if (!rows.wants(work)) return;
  const gk::device_tensor<float, 2> x({height, width}, random_digits(height * width, 1));
  auto y = gk::similar(x);
  const is_running_total right{y.data(), x.data(), x.extent(axis), axis == 0 ? width : 1};
  add_beside_python(rows, work, 2 * x.size() * sizeof(float), aim, [&] {
    return checked_seconds(y, [&] { gk::inclusive_scan(x, y, gk::along(axis)); }, right, work);
  });
}

inline void python_rows(report& rows) {
  if (const std::string work = "permute {2, 1, 0}, 512^3"; rows.wants(work)) {
    const gk::device_tensor<float, 3> u({512, 512, 512}, random_vector<float>(1 << 27, 1));
    auto v = gk::similar(u);
    const is_sum_of right{v.data(), u.data(), permuted_indices(u.shape(), {2, 1, 0})};
    add_beside_python(rows, work, 2 * u.size() * sizeof(float), {0.9, 1.08}, [&] {
      return checked_seconds(v, [&] { v = gk::permute(u, {2, 1, 0}); }, right, work);
    });
  }
  scan_row(rows, "scan along rows, 65,536 x 1,000", 65'536, 1'000, 1, {1.2, 1.6});
  scan_row(rows, "scan down columns, 65,536 x 1,000", 65'536, 1'000, 0, {2, 3.5});
  scan_row(rows, "scan down columns, 4e6 x 10", 4'000'000, 10, 0, {2, 3.5});
}

// A small statement is timed by the host's clock, 100 at a time, since planning it is its cost.
inline void contiguous_row(report& rows, const std::string& work, std::size_t side, target aim) {
  if (!rows.wants(work)) return;
  const std::size_t size = side * side * side;
  const auto a = random_vector<float>(size, 1), b = random_vector<float>(size, 2);
  const gk::device_tensor<float, 3> ta({side, side, side}, a), tb(ta.shape(), b);
  auto c = gk::similar(a);
  auto tc = gk::similar(ta);
  const strided_index flat = indices_into<1>({size}, {size});
  const auto sample = [&](auto& out, const auto& statement) {
    const is_sum_of right{out.data(), a.data(), flat, b.data(), flat};
    if (size > 1'000'000) return checked_seconds(out, statement, right, work);
    poison(out);
    gk::synchronize();
    const double seconds = wall_seconds([&] {
      for (int i = 0; i < 100; ++i) statement();
      gk::synchronize();
    });
    require_each(size, right, work);
    return seconds / 100;
  };
  rows.add(work, "the same on vectors",
           in_turn(
               41, [](const auto& timed) { return timed(); },
               [&] { return sample(c, [&] { c = a + b; }); },
               [&] { return sample(tc, [&] { tc = ta + tb; }); }),
           aim);
}

inline void contiguous_rows(report& rows) {
  contiguous_row(rows, "c = a + b, 512^3", 512, {0.98, 1});
  contiguous_row(rows, "c = a + b, 10^3, wall", 10, {0.9, 1});
}

}  // namespace bench
