// Elements and operands that the statistics, scans, views and measurements cannot take.
// backend: cpu
#include <gpukit/gpukit.hpp>

#include <cstddef>

namespace gk = gpukit;

struct colour {
  float r, g, b;

  GPUKIT_FN friend colour operator+(colour a, colour) { return a; }
};

// As much of an mdspan as gpukit needs to recognise one.
struct grid {
  using element_type = float;
  using data_handle_type = float*;
  using reference = float&;

  static constexpr int rank() { return 2; }
  static constexpr bool is_always_strided() { return true; }
  float* data_handle() const;
};

const int fixed[2] = {};

void use(gk::device_vector<float>& v, gk::device_vector<colour>& colours,
         gk::device_vector<int>& indices) {
  v.resize(colours.size() + indices.size());
#if defined(CASE_algorithms)
  // error: variance needs integer or real elements
  (void)gk::variance(colours);
  // error: norm needs integer, real or complex elements
  (void)gk::norm(colours);
  // error: the running totals do not convert
  gk::inclusive_scan(colours, v);
  // error: scatter_add needs complex elements, or ones of 1, 2, 4 or 8 bytes
  gk::scatter_add(colours, indices, colours);
  // error: must be const and take two indices
  gk::for_each_index(2, 2, [] GPUKIT_FN(std::size_t) {});
#elif defined(CASE_memory_and_compare)
  // error: as_mdspan needs a matrix
  (void)gk::as_mdspan<grid>(v);
  // error: an mdspan of a temporary container would dangle
  (void)gk::as_mdspan<grid>(gk::device_matrix<float>(1, 1));
  // error: a const variable cannot be copied to
  gk::copy_to_symbol(fixed, indices);
  // error: a pointer does not say how many elements to compare
  (void)gk::compare([&] { return v.data(); }, [&] { return v.data(); });
  // error: compare needs results whose elements are numbers
  (void)gk::compare([] { return colour{}; }, [] { return colour{}; });
#endif
}
