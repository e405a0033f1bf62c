// Reaches each CUB algorithm that sort.hpp wraps, npy.hpp and dlpack.hpp. Their unit tests are
// slow to compile.
#include <gpukit/dlpack.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/npy.hpp>
#include <gpukit/sort.hpp>

#include <utility>

gpukit::device_vector<int> odd_values_in_order(gpukit::device_vector<float>& keys,
                                               gpukit::device_vector<int>& values) {
  gpukit::sort_by_key(keys, values);
  gpukit::sort(values, [] GPUKIT_FN(int a, int b) { return a % 10 < b % 10; });
  return gpukit::copy_if(values, [] GPUKIT_FN(int value) { return value % 2 != 0; });
}

float greatest_after_exchange(gpukit::device_vector<float> x) {
  const auto shared = gpukit::from_dlpack<float, 1>(gpukit::to_dlpack(std::move(x)));
  return gpukit::top_k(shared, 1).values.get(0);
}
