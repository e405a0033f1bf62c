// Every way of writing a launch, and the text that only looks like one.

#include <cuda.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include "expect.h"

// Names that POSIX and C++20 also use.
int link = 1, read = 2, pause = 3;
__device__ float lerp(float a, float b, float t) { return a + t * (b - a); }

__global__ void put(int* out, int value = 7, const int* extra = NULL) {
  *out = value + (extra != NULL ? *extra : 0);
}
__global__ void negate(int* out, int value, const int* /*extra*/) { *out = -value; }
__global__ void overloaded(int* out, int /*unused*/) { *out = 1; }
__global__ void overloaded(int* out, double /*unused*/) { *out = (int)lerp(0, 4, 0.5F); }
__global__ void by_reference(int& out) { ++out; }
__global__ void count_threads(int* out) { atomicAdd(out, 1); }

struct pair {
  int a, b;
  static const int undefined = 5;
};
__global__ void sum_pair(int* out, pair both) { *out = both.a + both.b; }

template <class T>
__global__ void deduced(T* out, T value, const T* extra) {
  *out = value + (extra != NULL ? *extra : 0);
}
template <int N, class T>
__global__ void half_deduced(T* out) {
  *out = N;
}
template <class T>
__global__ void deduced_reference(T& out) {
  out = 9;
}
template <class F>
__global__ void apply(int* out, F f) {
  *out = f(3);
}

template <class T>
struct box {
  static int one(int scale) { return scale; }
};
template <class T>
int one(int scale) {
  return scale;
}
template <class T>
int operator<<(box<T> /*unused*/, int value) {
  return value;
}

namespace inner {
template <class T>
__global__ void nested(int* out) {
  *out = (int)sizeof(T);
}
}  // namespace inner

// It cannot be copied, and becomes a pointer where one is wanted.
struct owner {
  int* data;
  explicit owner(int* given) : data(given) {}
  owner(const owner&) = delete;
  operator int*() const { return data; }
};

struct solver {
  int* out;
  void (*kernel)(int*, int, const int*);
  void step() const { kernel<<<1, 1>>>(out, 4, out); }
};

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define GIVES(wanted, ...) \
  __VA_ARGS__;             \
  FINISH();                \
  EXPECT(*out, wanted)

void calls(int* out) {
  GIVES(7, put<<<1, 1>>>(out));
  GIVES(2, LAUNCH(put, out, 2.0, NULL));
  GIVES(1, overloaded<<<1, 1>>>(out, 0));
  GIVES(2, overloaded<<<1, 1>>>(out, 0.0));
  GIVES(3, by_reference<<<1, 1>>>(*out));
  GIVES(9, deduced_reference<<<1, 1>>>(*out));
  GIVES(11, sum_pair<<<1, 1>>>(out, {5, 6}));
  GIVES(5, deduced<<<1, 1>>>(out, pair::undefined, out + 1));
  GIVES(4, deduced<int><<<1, 1>>>(out, 4, 0));
  GIVES(6, half_deduced<(7 > 1) * 6><<<1, 1>>>(out));
  GIVES(1, ::inner::nested<box<box<int>>><<<1, 1>>>(out));
  const owner held(out);
  GIVES(8, put<<<1, 1>>>(held, 8, NULL));
  const int factor = 5;
  GIVES(15, apply<<<1, 1>>>(out, [=] __device__(int x) { return factor * x; }));
}

void expressions(int* out) {
  void (*table[])(int*, int, const int*) = {put, negate};
  int next = 1;
  GIVES(-2, table[next++]<<<2, 2>>>(out, 2, NULL));
  EXPECT(next, 2);
  // clang-format off
  GIVES(3, if (next == 2) (*table[0])<<<1, 1>>>(out, 3, NULL));
  GIVES(7, solver{out, put}.step());
  *out = 0;
#ifdef __NVCC__  // Clang does not take the spaces.
  GIVES(24, count_threads << <dim3(2, 3), 1 << 2 >> > (out));
#endif
  GIVES(30, count_threads<<<one<box<box<int>>>(2), 12 >> 2, 0, 0>>>(out));
  count_threads
      <<<dim3(1, 2),
         2>>>  // <<< in a comment
      (out);
  GIVES(34, (void)operator<< <int>(box<int>(), 1));
  // clang-format on
  EXPECT(strlen("a<<<b>>>(c)") + strlen(R"x(")<<<)x") + ('<' == '>' ? 1 : 0), 16);
}

void by_address(int* out) {
  int value = 12;
  const int* none = NULL;
  void* arguments[] = {&out, &value, &none};
  GIVES(12, OK(cudaLaunchKernel((void*)put, 1, 1, arguments, 0, 0)));
  GIVES(-12, OK(cudaLaunchKernel(negate, 1, 1, arguments)));
  const void* const hidden = reinterpret_cast<const void*>(&deduced<int>);
  GIVES(12, OK(cudaLaunchKernel(hidden, 1, 1, arguments, 0, 0)));
}

int main() {
  int* const out = cells<int>(2);
  calls(out);
  expressions(out);
  by_address(out);
  EXPECT(link + read + pause, 6);
  return failures();
}
