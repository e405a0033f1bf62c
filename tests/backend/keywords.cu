// CUDA's keywords, vector types and thread coordinates mean the same on both back ends.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <type_traits>

namespace {

__constant__ int primes[4] = {2, 3, 5, 7};
__device__ int device_counter = 10;
__managed__ int managed_counter;

struct __align__(16) aligned_pair {
  float first, second;
};

__host__ __device__ int twice(int x) { return 2 * x; }

__device__ __forceinline__ int prime(unsigned i) { return primes[i]; }

__global__ void __launch_bounds__(64, 2)
    use_keywords(int* failed_line, const __grid_constant__ aligned_pair pair) {
  KERNEL_CHECK(twice(prime(threadIdx.x + 3)) == 14);
  KERNEL_CHECK(pair.first == 1 && pair.second == 2);
  KERNEL_CHECK(warpSize == 32);
  managed_counter += ++device_counter;
}

__global__ void reverse_each_block(int* values) {
  __shared__ int staged[100];
  staged[threadIdx.x] = values[gk::global_index()];
  __syncthreads();
  values[gk::global_index()] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void count_coordinates(int* failed_line, int* visits) {
  KERNEL_CHECK(gridDim.x == 2 && gridDim.y == 3 && gridDim.z == 4);
  KERNEL_CHECK(blockDim.x == 5 && blockDim.y == 7 && blockDim.z == 3);
  __syncthreads();  // The coordinates must survive a wait.
  const unsigned block = (blockIdx.z * 3 + blockIdx.y) * 2 + blockIdx.x;
  atomicAdd(&visits[((block * 3 + threadIdx.z) * 7 + threadIdx.y) * 5 + threadIdx.x], 1);
}

template <class T, class V1, class V2, class V3, class V4>
void check_vector_types(V1 one, V2 two, V3 three, V4 four) {
  STATIC_CHECK(std::is_same_v<decltype(one.x), T>);
  STATIC_CHECK((sizeof one == sizeof(T) && sizeof two == 2 * sizeof(T) &&
                sizeof three == 3 * sizeof(T) && sizeof four == 4 * sizeof(T)));
  STATIC_CHECK((alignof(V1) == sizeof(T) && alignof(V2) == sizeof two && alignof(V3) == sizeof(T) &&
                alignof(V4) == (sizeof four < 16 ? sizeof four : 16)));
  CHECK_ELEMENTS(std::vector<T>{one.x, two.x, two.y, three.x, three.y, three.z, four.x, four.y,
                                four.z, four.w},
                 test::counting<T>(10));
}

}  // namespace

TEST_CASE("keywords qualify functions and variables") {
  STATIC_CHECK(alignof(aligned_pair) == 16);
  CHECK(twice(2) == 4);
  managed_counter = 100;
  CHECK(test::failed_line(use_keywords, {}, aligned_pair{1, 2}) == 0);
  CHECK(test::failed_line(use_keywords, {}, aligned_pair{1, 2}) == 0);
  CHECK(managed_counter == 100 + 11 + 12);
}

TEST_CASE("each block has its own shared variables") {
  std::vector<int> values = test::counting(5000);
  std::vector<int> expected(5000);
  for (int i = 0; i < 5000; ++i) expected[i] = i / 100 * 100 + 99 - i % 100;
  gk::launch(reverse_each_block, {.blocks = 50, .threads = 100}, values);
  CHECK_ELEMENTS(values, expected);
}

TEST_CASE("every thread of a three-dimensional grid runs once") {
  std::vector<int> visits(2520);
  CHECK(test::failed_line(count_coordinates, {.blocks = dim3(2, 3, 4), .threads = {5, 7, 3}},
                          visits) == 0);
  CHECK_ELEMENTS(visits, std::vector<int>(2520, 1));
}

TEST_CASE("dim3 defaults to ones and converts to and from uint3") {
  const uint3 plain = dim3(5);
  CHECK((plain.x == 5 && plain.y == 1 && plain.z == 1));
  CHECK(dim3(make_uint3(1, 2, 3)).z == 3);
  CHECK(dim3().x == 1);
}

// CUDA 13 deprecates the vectors of four 8-byte elements, but users' code still has them.
#if GPUKIT_CUDA
#pragma nv_diag_suppress 1215, 1444
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

#define CHECK_VECTOR_TYPES(name, T)                                                       \
  check_vector_types<T>(make_##name##1(0), make_##name##2(1, 2), make_##name##3(3, 4, 5), \
                        make_##name##4(6, 7, 8, 9))

TEST_CASE("vector types have CUDA's members, sizes and alignments") {
  CHECK_VECTOR_TYPES(char, signed char);
  CHECK_VECTOR_TYPES(uchar, unsigned char);
  CHECK_VECTOR_TYPES(short, short);
  CHECK_VECTOR_TYPES(ushort, unsigned short);
  CHECK_VECTOR_TYPES(int, int);
  CHECK_VECTOR_TYPES(uint, unsigned);
  CHECK_VECTOR_TYPES(long, long);
  CHECK_VECTOR_TYPES(ulong, unsigned long);
  CHECK_VECTOR_TYPES(longlong, long long);
  CHECK_VECTOR_TYPES(ulonglong, unsigned long long);
  CHECK_VECTOR_TYPES(float, float);
  CHECK_VECTOR_TYPES(double, double);
}
