// Misuse of the opt-in headers. They are slow to parse, so one case holds every mistake.
// backend: cpu
// needs: dlpack fft linalg npy sort sparse
#include <gpukit/dlpack.hpp>
#include <gpukit/fft.hpp>
#include <gpukit/linalg.hpp>
#include <gpukit/npy.hpp>
#include <gpukit/sort.hpp>
#include <gpukit/sparse.hpp>

#include <vector>

namespace gk = gpukit;

template <class T>
using vector = gk::device_vector<T>;
using complex = gk::complex<float>;

struct unordered {
  int value;
};

struct no_default {
  explicit no_default(int /*value*/) {}
};

struct always {
  template <class... T>
  GPUKIT_FN bool operator()(T... /*values*/) const {
    return true;
  }
};

struct takes_nothing {
  GPUKIT_FN bool operator()() const { return true; }
};

void use(vector<float>& x, vector<double>& wide, vector<complex>& z, gk::device_matrix<float>& m,
         const gk::lu_factorization<float>& factors, const gk::csr_matrix<float>& sparse) {
  x.resize(factors.size() + sparse.rows());
#if defined(CASE_each_mistake)
  // error: fft2 and ifft2 need a matrix
  (void)gk::fft2(z);
  // error: a Fourier transform.s output must be of float or double precision
  gk::fft(z, vector<gk::complex<long double>>(2));
  // error: the output of irfft is real and that of the other transforms complex
  gk::fft(x, x);
  // error: rfft and a real fft_plan need real input
  gk::rfft(z, z);
  // error: this Fourier transform would narrow its input
  gk::fft(wide, z);
  // error: an fft_plan is for float, double
  (void)sizeof(gk::fft_plan<long double>);
  // error: a two-dimensional fft_plan is for complex
  (void)gk::fft_plan<float>::two_dimensional(2, 2);

  // error: a solver.s first operand must be a matrix
  (void)gk::solve(x, x);
  // error: the matrix.s elements are wider than the factors
  (void)gk::lu_factorization<float>(gk::device_matrix<double>());
  // error: the solution must have the factors. element type
  factors.solve(x, wide);
  // error: the right-hand side.s elements are wider than the factors
  (void)factors.solve(wide);
  // error: the solvers work in float, double or a complex of either
  (void)gk::lu(gk::device_matrix<unordered>());

  vector<unordered> keys;
  vector<no_default> values;
  // error: these keys need a comparator that takes two of them
  gk::sort(keys);
  // error: a key needs a default constructor
  gk::sort(values, always{});
  // error: sorting a temporary container would be lost
  gk::sort(vector<float>(2));
  // error: argsort.s template argument is the integer type of the indices
  (void)gk::argsort<float>(x);
  // error: copy_if.s test must take one element
  (void)gk::copy_if(x, takes_nothing{});
  // error: copy_if.s elements need a default constructor
  (void)gk::copy_if(values, always{});
  // error: copy_if.s output must be a vector
  gk::copy_if(x, m, always{});
  // error: copy_if needs the same element type on both sides
  gk::copy_if(x, wide, always{});
  // error: a scan or sort needs each group in one run
  gk::inclusive_scan(x, x, gk::group_by(x));
  // error: median and quantile need integer or real elements
  (void)gk::median(z);

  // error: load_npy.s template argument is the container to make
  (void)gk::load_npy<float>("x.npy");
  // error: a .npy file holds bool, integers, or real or complex numbers
  gk::save_npy("x.npy", keys);
  // error: NumPy has no bfloat16
  gk::save_npy("x.npy", vector<gk::bfloat16>());

  // error: to_dlpack must keep a container alive
  (void)gk::to_dlpack(x);
  // error: only a DLManagedTensorVersioned can say that its elements are const
  (void)gk::to_dlpack<DLManagedTensor>(std::make_shared<const vector<float>>());
  // error: DLPack carries bool, integers, or real or complex numbers
  (void)gk::to_dlpack(std::move(keys));

  const std::vector<int> indices;
  // error: is built from values of type T
  (void)gk::csr_matrix<float>(1, 1, indices, indices, wide);
  // error: a sparse matrix.s indices and offsets must be integers
  (void)gk::csr_matrix<float>(1, 1, x, indices, x);
  // error: a sparse product needs one element type for all three arrays
  gk::matmul(sparse, wide, x);
  // error: a csr_matrix holds float, double
  (void)sizeof(gk::csr_matrix<int>);
#endif
}
