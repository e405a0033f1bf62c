// The manual's code that needs only gpukit.hpp. A page shows the lines between its name and "end".
#include <gpukit/gpukit.hpp>

#include <cmath>
#include <iostream>
#include <numeric>
#include <sstream>
#include <vector>

#include "expect.hpp"

// docs: porting.md
constexpr int steps = 100;
constexpr float dt = 0.01f;

std::vector<float> swing(std::vector<float> angle) {
  std::vector<float> speed(angle.size());
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < angle.size(); ++i) {
      speed[i] -= dt * std::sin(angle[i]);
      angle[i] += dt * speed[i];
    }
  }
  return angle;
}
// docs: end

// docs: porting.md
std::vector<float> swing_by_transform(std::vector<float> angle) {
  std::vector<float> speed(angle.size());
  auto pull = [] GPUKIT_FN(float v, float a) { return v - dt * std::sin(a); };
  auto move = [] GPUKIT_FN(float a, float v) { return a + dt * v; };
  for (int step = 0; step < steps; ++step) {
    gk::transform(speed, angle, speed, pull);
    gk::transform(angle, speed, angle, move);
  }
  return angle;
}
// docs: end

// docs: porting.md
std::vector<float> swing_on_device(const std::vector<float>& start) {
  gk::device_vector<float> angle(start), speed(start.size());
  for (int step = 0; step < steps; ++step) {
    speed -= dt * gk::sin(angle);
    angle += dt * speed;
  }
  return angle.to_host();
}
// docs: end

// docs: porting.md
__global__ void swing_kernel(gk::device_span<float> angle) {
  const std::size_t i = gk::global_index();
  if (i >= angle.size()) return;
  float a = angle[i], v = 0;
  for (int step = 0; step < steps; ++step) {
    v -= dt * std::sin(a);
    a += dt * v;
  }
  angle[i] = a;
}

std::vector<float> swing_by_kernel(std::vector<float> angle) {
  gk::launch(swing_kernel, gk::launch_config::cover(angle.size()), angle);
  return angle;
}
// docs: end

void porting() {
  std::vector<float> start(1000);
  for (std::size_t i = 0; i < start.size(); ++i) start[i] = 0.001f * static_cast<float>(i);
  // docs: porting.md
  auto before = [&] { return swing(start); };
  auto after = [&] { return swing_by_kernel(start); };
  gk::comparison result = gk::compare(before, after);
  std::cout << result << '\n';
  // docs: end
  expect(static_cast<bool>(result));

  const std::vector<float> angles = swing(start);
  expect(std::abs(angles[10] - 0.01 * std::cos(1.0)) < 1e-4);  // a small swing is harmonic
  for (const auto& ported : {swing_by_transform(start), swing_on_device(start)}) {
    expect_elements(gk::device_vector<float>(ported), {angles.begin(), angles.end()}, 1e-5);
  }
}

void containers() {
  const std::vector<float> host{4, 5, 6};
  // docs: memory.md
  gk::device_vector<float> a(3), b(3, 1.5f);     // zeros; a value
  gk::device_vector<float> c(3, gk::no_init);    // garbage
  gk::device_vector<float> d(host), e{1, 2, 3};  // a range; a list
  gk::device_vector<float> f = d + b * e;        // an expression
  gk::device_matrix<int> m(2, 3, 42), g{{1, 2}, {3, 4}};
  std::cout << g << '\n';  // [[1, 2], [3, 4]]
  // docs: end
  expect_elements(a, {0, 0, 0});
  expect(c.size() == 3);
  expect_elements(f, {5.5, 8, 10.5});
  expect_elements(m, {42, 42, 42, 42, 42, 42});
  std::ostringstream printed;
  printed << g;
  expect(printed.str() == "[[1, 2], [3, 4]]");
}

// docs: copies.md
__constant__ float coefficients[64];

void set_coefficients(const std::vector<float>& values) {
  gk::copy_to_symbol(coefficients, values);  // up to 64 floats
}
// docs: end

void symbols() {
  const std::vector<float> values{1, 2, 3};
  set_coefficients(values);
  std::vector<float> stored(3);
  gk::copy_from_symbol(coefficients, stored);
  expect(stored == values);
}

void streams() {
  gk::pinned_buffer<float> pinned{1, 2, 3};
  gk::device_vector<float> x(3), y(3);
  // docs: streams.md
  gk::stream upload, compute;
  gk::event arrived;
  {
    gk::stream_scope scope(upload);
    gk::copy_async(pinned, x);
    arrived.record();
  }
  compute.wait(arrived);
  {
    gk::stream_scope scope(compute);
    gk::transform_async(x, y, [] GPUKIT_FN(float v) { return v * v; });
  }
  float total = gk::sum(y);  // on the default stream, so after both
  // docs: end
  expect(total == 14);
}

void graphs() {
  gk::device_vector<float> u{0, 1}, rate{100, 200};
  // docs: streams.md
  auto step = gk::graph::record([&] { u += dt * rate; });
  for (int i = 0; i < 1000; ++i) step.run();
  // docs: end
  expect_elements(u, {1000, 2001}, 0.01);
}

// docs: kernels.md
__global__ void count_above(gk::device_span<const float> x, float limit, int* count) {
  int own = 0;
  for (auto i : gk::grid_stride(x.size())) own += x[i] > limit ? 1 : 0;
  const int in_block = gk::block_reduce(own, std::plus<>{});
  if (threadIdx.x == 0) gk::atomic_add(count, in_block);
}
// docs: end

// docs: checking.md
__global__ void divide(gk::device_span<int> x, int by) {
  GPUKIT_ASSERT(by != 0);  // also in release builds
  x[threadIdx.x] /= by;    // checked if every file is built with -DGPUKIT_CHECK_BOUNDS
}
// docs: end

void kernels() {
  // docs: kernels.md
  std::vector<float> x{0.5f, 2, 3, -1};
  int count = 0;
  gk::launch(count_above, gk::launch_config::resident(count_above), x, 1, gk::out(count));  // 2
  // docs: end
  expect(count == 2);

  gk::device_vector<int> numbers{6, 9};
  gk::launch(divide, {.blocks = 1, .threads = 2}, numbers, 3);
  expect_elements(numbers, {2, 3});
}

void expressions() {
  // docs: expressions.md
  gk::device_matrix<float> w{{1, 2}, {3, 4}};
  gk::device_vector<float> x{1, 1}, b{-5, 1}, y(2);

  auto e = gk::matmul(w, x) + b;  // owns the product, and refers to b
  y = gk::maximum(e, 0);          // {0, 8}, by one kernel and no allocation
  w -= gk::repeat_rows(gk::mean(w, gk::per_col), w.rows());  // centres each column
  // docs: end
  expect_elements(y, {0, 8});
  expect_elements(w, {-1, -1, 1, 1});
  expect(gk::time([&] { y = gk::maximum(e, 0); }).allocations == 0);
}

void callables() {
  gk::device_vector<float> weights{10, 20, 30}, out(2);
  const gk::device_vector<int> indices{2, 0};
  // docs: algorithms.md
  auto table = weights.view();
  gk::transform(indices, out, [=] GPUKIT_FN(int i) { return table[i]; });
  // docs: end
  expect_elements(out, {30, 10});
}

// docs: matmul.md
struct widest_path {
  static GPUKIT_FN float zero() { return 0; }
  static GPUKIT_FN float add(float x, float y) { return fmaxf(x, y); }
  static GPUKIT_FN float multiply(float a, float b) { return fminf(a, b); }
};
// docs: end

void products() {
  // docs: matmul.md
  gk::device_matrix<float> a{{1, 2}, {3, 4}}, b{{5, 6}, {7, 8}}, d(2, 2);

  auto c = gk::matmul(a, b);                                    // a vector if b is a vector
  gk::matmul(gk::transpose(a), b, c, {.alpha = 2, .beta = 1});  // c = 2 a'b + c
  gk::matmul(a, b, d, {.precision = gk::precision::split});     // may use tensor cores
  // docs: end
  expect_elements(c, {71, 82, 119, 138});
  expect_elements(d, {19, 22, 43, 50});

  gk::matmul(a, b, d, widest_path{});
  expect_elements(d, {2, 2, 4, 4});
}

__global__ void scale(int n, float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

void benchmarks() {
  const gk::device_vector<float> a{1, 2, 3};
  // docs: measuring.md
  auto total = [&] { return gk::sum(a); };
  std::cout << gk::benchmark(total) << '\n';
  gk::benchmark_result r = gk::benchmark(total, {.warm_up = 3, .repeats = 50});
  // docs: end
  expect(r.runs == 50);
}

void tuning() {
  const int n = 3;
  gk::device_vector<float> x{1, 2, 3};
  // docs: measuring.md
  gk::tuning t = gk::tune(scale, n, n, x);  // 64, 128, 256, 512 and 1,024 threads
  std::cout << t << '\n';
  gk::launch(scale, t.best, n, x);
  // docs: end
  expect(t.rows.size() == 5);
  for (std::size_t i = 0; i < 5; ++i) expect(t.rows[i].config.threads.x == 64 << i);
  expect_elements(x, {4, 8, 12});  // tuning counts as one run
}

void comparing() {
  const std::vector<float> x(1000, 0.5f);
  // docs: measuring.md
  gk::comparison c = gk::compare([&] { return std::accumulate(x.begin(), x.end(), 0.0); },
                                 [&] { return gk::sum(x); });
  std::cout << c << '\n';
  // docs: end
  expect(static_cast<bool>(c));
}

int main() {
  porting();
  containers();
  symbols();
  streams();
  graphs();
  kernels();
  expressions();
  callables();
  products();
  benchmarks();
  tuning();
  comparing();
  return 0;
}
