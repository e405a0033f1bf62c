// Prints tensor statements' results, each after the NumPy or SciPy expression that compare.py holds
// it to.
#include <gpukit/gpukit.hpp>

#include <cstdio>
#include <exception>
#include <string>
#include <utility>

#include "show.hpp"

namespace {

namespace gk = gpukit;
using gk::all, gk::along, gk::new_axis, gk::range, gk::slice;
using std::to_string;

void slices(const gk::device_tensor<double, 3>& x) {
  for (int step : {-3, -1, 1, 2}) {
    const std::string by = ":" + to_string(step) + "]";
    show("x[:, :, :" + by, slice(x, all, all, range({}, {}, step)));
    for (int start = -7; start <= 7; ++start) {
      const std::string from = "x[:, :, " + to_string(start) + ":";
      show(from + by, slice(x, all, all, range(start, {}, step)));
      for (int stop = -7; stop <= 7; ++stop) {
        show(from + to_string(stop).append(by), slice(x, all, all, range(start, stop, step)));
      }
    }
  }
  show("x[-1, None, 1:]", slice(x, -1, new_axis, range(1, {})));
  show("x.transpose(2, 0, 1)", gk::permute(x, {-1, 0, 1}));
  show("np.flip(x, (0, 2))", gk::reverse(x, along(0, 2)));
  show("x.transpose(1, 0, 2).reshape(2, -1)", gk::reshape(-gk::permute(-x, {1, 0, 2}), {2, -1}));
  show("np.broadcast_to(x[:, :1], (2, 3, 4, 5))",
       gk::broadcast_to(slice(x, all, range(0, 1)), {2, 3, 4, 5}));
  show("x[:, :1] * x[0, :, :1]", slice(x, all, range(0, 1)) * slice(x, 0, all, range(0, 1)));
}

void edges(const gk::device_tensor<double, 3>& x) {
  // NumPy's names for the boundaries are not SciPy's.
  const std::pair<gk::boundary::rule, std::string> modes[] = {{gk::boundary::wrap, "wrap"},
                                                              {gk::boundary::nearest, "edge"},
                                                              {gk::boundary::reflect, "symmetric"},
                                                              {gk::boundary::mirror, "reflect"}};
  for (const auto& [rule, mode] : modes) {
    show("np.pad(x, 2, '" + mode + "')", gk::pad(x, 2, rule));
  }
  show("np.pad(x, 1, constant_values=9)", gk::pad(x, 1, gk::boundary::constant(9)));
  show("np.roll(x, (1, -6, 12), (0, 1, 2))", gk::shift(x, {1, -6, 12}, gk::boundary::wrap));

  const gk::device_tensor<int, 2> picks({2, 2}, {3, -1, 0, -4});
  show("np.take(x, [[3, -1], [0, -4]], 1)", gk::take(x, picks, along(1)));
  show("np.concatenate([x, x[:, 1:]], 1)",
       gk::concatenate(along(1), x, slice(x, all, range(1, {}))));
  show("np.stack([x, x], -2)", gk::stack(along(-2), x, x));
}

struct slope {
  GPUKIT_FN double operator()(const gk::window<double, 3>& w) const {
    return w(-1, 0, 1) - 2 * w(1, 1, 0) + 3 * w(0, -1, -1);
  }
};

// The weights have odd and even extents, and one is longer than the array's.
void filters(const gk::device_tensor<double, 3>& x) {
  const gk::device_tensor<double, 3> weights({2, 3, 8}, gk::iota(48));
  const std::string weighted = "(x, np.arange(48).reshape(2, 3, 8), ";
  const auto show_filters = [&](const std::string& mode, const auto& beyond) {
    show("ndimage.correlate" + weighted + mode, gk::correlate(x, weights, beyond));
    show("ndimage.convolve" + weighted + mode, gk::convolve(x, weights, beyond));
    show("ndimage.generic_filter(x, lambda w: w[5] - 2 * w[25] + 3 * w[9], 3, " + mode,
         gk::stencil(x, slope{}, beyond));
  };
  show_filters("mode='wrap')", gk::boundary::wrap);
  show_filters("mode='nearest')", gk::boundary::nearest);
  show_filters("mode='reflect')", gk::boundary::reflect);
  show_filters("mode='mirror')", gk::boundary::mirror);
  show_filters("mode='constant', cval=9)", gk::boundary::constant(9));
  show("ndimage.convolve(x[0], x[1, :2], mode='wrap')",
       gk::convolve(slice(x, 0), slice(x, 1, range(0, 2)), gk::boundary::wrap));
  show("ndimage.correlate(x[0, 0], x[1, :, 0], mode='mirror')",
       gk::correlate(slice(x, 0, 0), slice(x, 1, all, 0), gk::boundary::mirror));
}

void folds(const gk::device_tensor<double, 3>& x) {
  auto out = gk::similar(x);
  for (int axis = -3; axis < 3; ++axis) {
    const std::string k = to_string(axis);
    show("x.sum(" + k + ")", gk::sum(x, along(axis)));
    show("x.argmax(" + k + ")", gk::argmax(x, along(axis)));
    gk::inclusive_scan(x, out, along(axis));
    show("x.cumsum(" + k + ")", out);
  }
  show("x - x.mean((0, 2), keepdims=True)", x - gk::mean(x, along(0, 2).keep()));
  show("x.var((2, 1), ddof=1)", gk::variance(x, along(2, 1)));
  show("x.prod(1)", gk::product(x, along(1)));
  show("np.logaddexp.reduce(x, 2)", gk::logsumexp(x, along(2)));
}

}  // namespace

int main() try {
  const gk::device_tensor<double, 3> x({3, 4, 5}, gk::iota<int>(60) * 37 % 23 - 11);
  show("x", x);
  slices(x);
  edges(x);
  filters(x);
  folds(x);
  return 0;
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
