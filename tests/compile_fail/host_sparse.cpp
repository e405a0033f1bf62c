// In a CUDA build, a plain .cpp file can build a sparse matrix from triplets on the device.
// backend: cuda
// needs: sparse
#include <gpukit/sparse.hpp>

namespace gk = gpukit;

gk::csr_matrix<float> from_one_array(const gk::device_vector<gk::triplet<float>>& entries) {
  return {2, 2, entries};
}

gk::csr_matrix<float> diagonal(const gk::device_vector<int>& places,
                               const gk::device_vector<float>& values) {
  return gk::csr_matrix<float>::from_triplets(2, 2, places, places, values);
}
