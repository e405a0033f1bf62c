// Calls that the comments on expressions and algorithms show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "../expect.hpp"

namespace array_examples {

struct particle {
  float mass, charge;
};

inline void operators() {
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<float> y = x + 10;  // {11, 12, 13}
    expect_elements(y, {11, 12, 13});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto large = x > 1;  // {false, true, true}
    expect_elements(large, {0, 1, 1});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto e = x + 10;  // no kernel runs yet
    x = e;            // one kernel: {11, 12, 13}
    expect_elements(x, {11, 12, 13});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto square = [] GPUKIT_FN(float v) { return v * v; };
    gk::device_vector<float> y = gk::elementwise(square, x);  // {1, 4, 9}
    expect_elements(y, {1, 4, 9});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<float> y = gk::minimum(x, 2);  // {1, 2, 2}
    expect_elements(y, {1, 2, 2});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<float> y = gk::maximum(x, 2);  // {2, 2, 3}
    expect_elements(y, {2, 2, 3});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<float> y = gk::clamp(x, 1.5, 2.5);  // {1.5, 2, 2.5}
    expect_elements(y, {1.5, 2, 2.5});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<float> y = gk::where(x > 1, x, 0);  // {0, 2, 3}
    expect_elements(y, {0, 2, 3});
  }
  {
    gk::device_vector<float> x{1.75f, -1.75f};
    gk::device_vector<int> y = gk::cast<int>(x);  // {1, -1}
    expect_elements(y, {1, -1});
  }
  {
    gk::device_vector<float> x{-5, 1.75f, 300};
    auto bytes = gk::saturate_cast<std::uint8_t>(x);  // {0, 2, 255}
    expect_elements(bytes, {0, 2, 255});
  }
  {
    gk::device_vector<float> x{-1, 2};
    gk::device_vector<float> y = gk::abs(x);  // {1, 2}
    expect_elements(y, {1, 2});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto y = gk::similar(x);  // a device_vector<float> of 3
    expect(y.size() == 3);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto y = gk::eval(x + 10);  // a device_vector<float>: {11, 12, 13}
    expect_elements(y, {11, 12, 13});
  }
  {
    gk::device_vector<float> x{1, 2, 3}, y(3);
    gk::transform(x, y, [] GPUKIT_FN(float v) { return v * v; });  // {1, 4, 9}
    expect_elements(y, {1, 4, 9});
  }
  {
    gk::device_vector<float> x(3);
    gk::fill(x, 7);  // {7, 7, 7}
    expect_elements(x, {7, 7, 7});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto view = x.view();
    gk::for_each_index(x.size(), [=] GPUKIT_FN(std::size_t i) { view[i] *= 2; });  // {2, 4, 6}
    expect_elements(x, {2, 4, 6});
  }
}

inline void generators() {
  {
    gk::device_vector<float> y = gk::iota(3, 10.0f);  // {10, 11, 12}
    expect_elements(y, {10, 11, 12});
  }
  {
    gk::device_vector<float> y = gk::full(3, 1.5f);  // {1.5, 1.5, 1.5}
    expect_elements(y, {1.5, 1.5, 1.5});
  }
  {
    gk::device_vector<float> y = gk::zeros(3);  // {0, 0, 0}
    expect_elements(y, {0, 0, 0});
  }
  {
    gk::device_vector<float> y = gk::ones(3);  // {1, 1, 1}
    expect_elements(y, {1, 1, 1});
  }
  {
    gk::device_vector<float> y = gk::linspace(0.0f, 1.0f, 3);  // {0, 0.5, 1}
    expect_elements(y, {0, 0.5, 1});
  }
  {
    auto diagonal = [] GPUKIT_FN(long i, long j) { return i == j ? 1.0f : 0.0f; };
    auto identity = gk::generate({2, 2}, diagonal);  // [[1, 0], [0, 1]]
    expect_elements(identity, {1, 0, 0, 1});
  }
  {
    gk::device_vector<int> dice = gk::random::integers(100, /*seed=*/1, 1, 6);
    for (const int die : dice.to_host()) expect(die >= 1 && die <= 6);
  }
}

inline void rearranging() {
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<float> y = gk::reverse(x);  // {3, 2, 1}
    expect_elements(y, {3, 2, 1});
  }
  {
    gk::device_vector<float> x{1, 2};
    auto y = gk::repeat_rows(x, 2);  // [[1, 2], [1, 2]]
    expect_elements(gk::eval(y), {1, 2, 1, 2});
  }
  {
    gk::device_vector<float> x{1, 2};
    auto y = gk::repeat_cols(x, 2);  // [[1, 1], [2, 2]]
    expect_elements(gk::eval(y), {1, 1, 2, 2});
  }
  {
    gk::device_vector<float> x{1, 3}, total(1);
    gk::reduce_into(x, total, 0.0f, std::plus<>{});
    x /= gk::scalar(total);  // {0.25, 0.75}
    expect_elements(x, {0.25, 0.75});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    gk::device_vector<int> indices{2, 0};
    gk::device_vector<float> y = gk::gather(x, indices);  // {3, 1}
    expect_elements(y, {3, 1});
  }
  {
    gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
    gk::device_vector<int> indices{2, 0};
    auto y = gk::take(m, indices, gk::along(1));  // [[3, 1], [6, 4]]
    expect_elements(gk::eval(y), {3, 1, 6, 4});
  }
  {
    gk::device_vector<float> a{1, 2}, b{3, 4};
    auto y = gk::concatenate(gk::along(0), a, b);  // {1, 2, 3, 4}
    expect_elements(y, {1, 2, 3, 4});
  }
  {
    gk::device_vector<float> a{1, 2}, b{3, 4};
    auto y = gk::stack(a, b);  // [[1, 2], [3, 4]]
    expect_elements(y, {1, 2, 3, 4});
  }
  {
    gk::device_vector<float> a{1, 2}, b{3, 4};
    auto y = gk::hcat(a, b);  // [[1, 3], [2, 4]]
    expect_elements(y, {1, 3, 2, 4});
  }
  {
    gk::device_vector<float> a{1, 2}, b{3, 4};
    auto y = gk::vcat(a, b);  // {1, 2, 3, 4}
    expect_elements(y, {1, 2, 3, 4});
  }
}

inline void views() {
  {
    gk::device_vector<float> x{1, 2, 3, 4};
    auto y = gk::as_tensor(x, {2, 2});  // [[1, 2], [3, 4]]
    expect_elements(gk::eval(y), {1, 2, 3, 4});
  }
  {
    gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
    auto y = gk::slice(m, gk::all, gk::range(1, 3));  // [[2, 3], [5, 6]]
    expect_elements(gk::eval(y), {2, 3, 5, 6});
  }
  {
    gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
    auto y = gk::permute(m, {1, 0});  // [[1, 4], [2, 5], [3, 6]]
    expect_elements(gk::eval(y), {1, 4, 2, 5, 3, 6});
  }
  {
    gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
    auto y = gk::reshape(m, {-1, 2});  // [[1, 2], [3, 4], [5, 6]]
    expect_elements(gk::eval(y), {1, 2, 3, 4, 5, 6});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto y = gk::broadcast_to(x, {2, 3});  // [[1, 2, 3], [1, 2, 3]]
    expect_elements(gk::eval(y), {1, 2, 3, 1, 2, 3});
  }
  {
    gk::device_tensor<float, 2> m({2, 3}, {1, 2, 3, 4, 5, 6});
    auto y = gk::transpose(m);  // [[1, 4], [2, 5], [3, 6]]
    expect_elements(gk::eval(y), {1, 4, 2, 5, 3, 6});
  }
  {
    gk::device_vector<particle> particles{{.mass = 1, .charge = -1}, {.mass = 2, .charge = 1}};
    auto masses = gk::field(particles, &particle::mass);  // {1, 2}
    expect_elements(gk::eval(masses), {1, 2});
  }
}

inline void neighbours() {
  {
    gk::device_vector<float> x{1, 2, 3};
    auto y = gk::shift(x, {1}, gk::boundary::wrap);  // {3, 1, 2}
    expect_elements(y, {3, 1, 2});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto y = gk::pad(x, 1, gk::boundary::constant(0));  // {0, 1, 2, 3, 0}
    expect_elements(y, {0, 1, 2, 3, 0});
  }
  {
    gk::device_vector<float> x{1, 2, 4}, weights{-1, 0, 1};
    auto y = gk::correlate(x, weights, gk::boundary::nearest);  // {1, 3, 2}
    expect_elements(y, {1, 3, 2});
  }
  {
    gk::device_vector<float> x{1, 2, 4}, weights{-1, 0, 1};
    auto y = gk::convolve(x, weights, gk::boundary::nearest);  // {-1, -3, -2}
    expect_elements(y, {-1, -3, -2});
  }
}

inline void reductions() {
  {
    gk::device_vector<float> x{1, 2, 3};
    float total = gk::reduce(x, 10.0f, std::plus<>{});  // 16
    expect(total == 16);
  }
  {
    gk::device_vector<float> x{1, 2, 3}, total{10};
    gk::atomic_reduce(x, total, std::plus<>{});  // {16}
    expect_elements(total, {16});
  }
  {
    gk::device_matrix<float> m{{1, 2}, {3, 4}};
    gk::device_vector<float> y = gk::sum(m, gk::per_row);  // {3, 7}
    expect_elements(y, {3, 7});
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    float least = gk::min(x);  // 1
    expect(least == 1);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    float greatest = gk::max(x);  // 3
    expect(greatest == 3);
  }
  {
    gk::device_vector<float> x{2, 3, 4};
    float total = gk::product(x);  // 24
    expect(total == 24);
  }
  {
    gk::device_vector<float> x{1000, 0};
    float total = gk::logsumexp(x);  // 1000, though exp(1000) overflows
    expect(total == 1000);
  }
}

inline void statistics() {
  {
    gk::device_vector<float> x{5, 9, 2};
    std::size_t index = gk::argmin(x);  // 2
    expect(index == 2);
  }
  {
    gk::device_vector<float> x{5, 9, 2};
    std::size_t index = gk::argmax(x);  // 1
    expect(index == 1);
  }
  {
    gk::device_vector<float> a{1, 2}, b{3, 4};
    float total = gk::dot(a, b);  // 11
    expect(total == 11);
  }
  {
    gk::device_vector<float> x{3, 4};
    float length = gk::norm(x);  // 5
    expect(length == 5);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    float average = gk::mean(x);  // 2
    expect(average == 2);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    float spread = gk::variance(x);  // 1
    expect(spread == 1);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto s = gk::summary(x);  // count 3, min 1, max 3, mean 2, variance 1
    expect(s.count == 3 && s.min == 1 && s.max == 3 && s.mean == 2 && s.variance == 1);
  }
}

inline void searches() {
  {
    gk::device_vector<float> x{1, 2, 3};
    std::size_t count = gk::count_if(x > 1);  // 2
    expect(count == 2);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    bool every = gk::all_of(x > 1);  // false
    expect(!every);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    bool some = gk::any_of(x > 1);  // true
    expect(some);
  }
  {
    gk::device_vector<float> a{1, 2}, b{3, 4};
    bool same = gk::equal(a, b);  // false
    expect(!same);
  }
  {
    gk::device_vector<float> x{1, 2, 3};
    auto is_large = [] GPUKIT_FN(float v) { return v > 1; };
    std::optional<std::size_t> index = gk::find_if(x, is_large);  // 1
    expect(index == 1U);
  }
  {
    gk::device_vector<float> x{5, 9, 2};
    std::optional<std::size_t> index = gk::find(x, 9);  // 1
    expect(index == 1U);
  }
}

inline void scans_and_scatters() {
  {
    gk::device_vector<float> x{1, 2, 3}, y(3);
    gk::inclusive_scan(x, y);  // {1, 3, 6}
    expect_elements(y, {1, 3, 6});
  }
  {
    gk::device_vector<float> x{1, 2, 3}, y(3);
    gk::exclusive_scan(x, y, 0.0f);  // {0, 1, 3}
    expect_elements(y, {0, 1, 3});
  }
  {
    gk::device_vector<float> x{1, 2, 7, 10};
    auto counts = gk::histogram(x, 2, 0, 10);  // {2, 1}
    expect_elements(counts, {2, 1});
  }
  {
    gk::device_vector<float> values{1, 2, 3}, totals(2);
    gk::device_vector<int> indices{0, 1, 0};
    gk::scatter_add(values, indices, totals);  // {4, 2}
    expect_elements(totals, {4, 2});
  }
}

}  // namespace array_examples

inline void arrays_in_comments() {
  array_examples::operators();
  array_examples::generators();
  array_examples::rearranging();
  array_examples::views();
  array_examples::neighbours();
  array_examples::reductions();
  array_examples::statistics();
  array_examples::searches();
  array_examples::scans_and_scatters();
}
