// A plain C++ file may hold and copy containers on either back end.
#include <gpukit/gpukit.hpp>

#include <vector>

std::vector<float> round_trip(const std::vector<float>& x) {
  return gpukit::device_vector<float>(x).to_host();
}
