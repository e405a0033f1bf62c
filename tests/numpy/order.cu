// Prints sorts, order statistics, searches and reductions by groups, for compare.py.
#include <gpukit/sort.hpp>

#include <cstdio>
#include <exception>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "show.hpp"

namespace {

namespace gk = gpukit;
using gk::along;
using tensor = gk::device_tensor<double, 3>;
using vector = gk::device_vector<double>;

void along_axes(const tensor& x) {
  for (const int axis : {0, 1, -1}) {
    const std::string in = ", " + std::to_string(axis);
    tensor sorted = x;
    gk::sort(sorted, along(axis));
    show("np.sort(x" + in + ")", sorted);
    show("np.argsort(x" + in + ", 'stable')", gk::argsort(x, along(axis)));
    const auto [values, indices] = gk::top_k(x, 2, along(axis));
    show(("-np.sort(-x" + in).append(").take([0, 1]").append(in).append(")"), values);
    show(("np.argsort(-x" + in).append(", 'stable').take([0, 1]").append(in).append(")"), indices);
    show("np.median(x" + in + ")", gk::median(x, along(axis)));
    show("np.quantile(x, [0, 0.3, 0.9, 1]" + in + ", keepdims=True)",
         gk::quantile(x, {0, 0.3, 0.9, 1}, along(axis).keep()));
  }
  const auto m = gk::as_matrix(x, 12, 5);
  show("np.median(x.reshape(12, 5), 1)", gk::median(m, gk::per_row));
  show("np.quantile(x.reshape(12, 5), [0.2, 0.5], 0)", gk::quantile(m, {0.2, 0.5}, gk::per_col));
}

void by_groups(const vector& flat, const vector& odd) {
  const vector keys = gk::floor(flat / 4);
  const auto groups = gk::group_by(keys);
  const auto each = [](const std::string& statistic) {
    return "np.array([" + statistic + " for g in (x[x // 4 == k] for k in np.unique(x // 4))])";
  };
  show(each("g.mean()"), gk::mean(flat, groups));
  show(each("g.var(ddof=1)"), gk::variance(flat, groups));
  show(each("np.median(g)"), gk::median(flat, groups));
  show("np.unique(odd)", gk::unique(odd));
  show("np.unique(odd, return_counts=True)[1]", gk::group_by(odd).counts());

  const gk::segments runs(std::vector<int>{0, 1, 1, 4, 5, 9});
  const std::string split = "(g) for g in np.split(odd, [1, 1, 4, 5])])";
  show("np.array([np.median" + split, gk::median(odd, runs));
  show("np.array([np.mean" + split, gk::mean(odd, runs));
}

void whole_arrays(const vector& flat, const vector& odd) {
  show("np.quantile(x, [0, 0.01, 0.37, 0.5, 1])",
       vector(gk::quantile(flat, {0, 0.01, 0.37, 0.5, 1})));
  show("np.array([np.median(x), np.median(odd)])", vector{gk::median(flat), gk::median(odd)});
  show("np.argsort(-odd, kind='stable')[:8]", gk::top_k(odd, 8).indices);
  show("np.argsort(odd, kind='stable')[:3]", gk::top_k(odd, 3, std::less<>{}).indices);
  show("np.flatnonzero(odd)", gk::nonzero(odd));
  vector sorted = odd;
  gk::sort(sorted);
  show("np.searchsorted(np.sort(odd), odd)", gk::lower_bound(sorted, odd));
  show("np.searchsorted(np.sort(odd), odd, 'right')", gk::upper_bound(sorted, odd));
  show("np.searchsorted(np.sort(odd), x.reshape(12, 5).T)",
       gk::lower_bound(sorted, gk::transpose(gk::as_matrix(flat, 12, 5))));
}

}  // namespace

int main() try {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const vector odd{2, nan, -0.0, -std::numeric_limits<double>::infinity(), 0, 2, -nan, 5, 0.5};
  const vector flat = gk::iota<int>(60) * 37 % 23 - 11.0;
  along_axes(tensor({3, 4, 5}, flat));
  by_groups(flat, odd);
  whole_arrays(flat, odd);
  return 0;
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
