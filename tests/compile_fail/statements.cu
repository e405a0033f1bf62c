// Stencils and zips that cannot be made.
#include <gpukit/gpukit.hpp>

namespace gk = gpukit;

template <class T, int Rank>
struct centre {
  GPUKIT_FN T operator()(const gk::window<T, Rank>& w) const { return w(0); }
};

void use(gk::device_tensor<float, 2>& t, const gk::device_tensor<float, 4>& wide) {
  t.set({0, 0}, wide.get({0, 0, 0, 0}));
#if defined(CASE_window_rank)
  // error: a stencil's callable must be const and take a const window
  t = gk::stencil(t, centre<float, 1>{}, gk::boundary::wrap);
#elif defined(CASE_window_type)
  // error: a stencil's callable must be const and take a const window
  t = gk::stencil(t, centre<double, 2>{}, gk::boundary::wrap);
#elif defined(CASE_other_mistakes)
  // backend: cpu
  // error: a window takes one offset for each axis
  t = gk::stencil(t, centre<float, 2>{}, gk::boundary::wrap);
  // error: stencil, convolve and correlate take an array of 1 to 3 axes
  auto blurred = gk::convolve(wide, wide, gk::boundary::wrap);
  // error: a zip is an output only if each of its arrays
  gk::copy(gk::zip(t, t), gk::zip(t, t + 1));
  // error: zip takes at least one array
  auto pair = gk::zip(1, 2);
#endif
}
