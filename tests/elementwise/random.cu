#include "support/checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#if GPUKIT_CUDA
#include <curand_kernel.h>
#endif

namespace {

using words = std::vector<std::uint32_t>;
constexpr std::uint64_t seed = 0x0123456789abcdef;

words philox(std::uint64_t key, std::uint64_t subsequence, std::uint64_t block) {
  const gk::detail::philox_block made = gk::detail::philox(key, subsequence, block);
  return {made.words[0], made.words[1], made.words[2], made.words[3]};
}

template <class T>
void check_edges() {
  using bits = gk::detail::random_bits<T>;
  const std::array<bits, 2> edges{0, static_cast<bits>(UINT64_MAX)};
  CHECK(static_cast<double>(gk::detail::uniform_from<T>(edges[0])) == 0);
  CHECK(static_cast<double>(gk::detail::uniform_from<T>(edges[1])) < 1);
  CHECK(static_cast<double>(gk::detail::uniform_from<T>(edges[1])) > 0.99);
  for (const bits radial : edges) {
    for (const bits angular : edges) {
      CHECK(std::isfinite(static_cast<double>(gk::detail::normals_from<T>(radial, angular).first)));
      CHECK(
          std::isfinite(static_cast<double>(gk::detail::normals_from<T>(radial, angular).second)));
    }
  }
}

/// Each thread draws `count` words from its own subsequence, after skipping as many as its index.
__global__ void draw_words(std::uint32_t* out, unsigned count) {
  gk::random::engine engine(seed, threadIdx.x);
  engine.discard(threadIdx.x);
  for (unsigned k = 0; k < count; ++k) out[threadIdx.x * count + k] = engine();
}

#if GPUKIT_CUDA
__global__ void draw_curand_words(std::uint32_t* out, unsigned count) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, threadIdx.x, threadIdx.x, &state);
  for (unsigned k = 0; k < count; ++k) out[threadIdx.x * count + k] = curand(&state);
}
#endif

}  // namespace

TEST_CASE("Philox gives the known answers of Random123") {
  CHECK(philox(0, 0, 0) == words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox(UINT64_MAX, UINT64_MAX, UINT64_MAX) ==
        words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88) ==
        words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("extreme bits give uniforms below 1 and finite normals") {
  check_edges<float>();
  check_edges<double>();
  check_edges<gk::half>();
  check_edges<gk::bfloat16>();
}

TEST_CASE("random expressions have pinned bits", "[sanitize]") {
  CHECK_ELEMENTS(gk::random::integers<std::uint32_t>(3, 0),
                 {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU});
  CHECK_ELEMENTS(gk::random::uniform(3, 0), {0x0.6627e8p0F, 0x0.e169c5p0F, 0x0.bc57acp0F});
  CHECK_ELEMENTS(gk::random::uniform<double>(2, 0), {0x0.e169c58d6627e8p0, 0x0.9b00dbd8bc57a8p0});
  CHECK_ELEMENTS(gk::random::integers(2, 0, 1, 100), {89, 61});
}

TEST_CASE("a random element depends only on the seed and its index") {
  constexpr std::size_t packed_size = gk::detail::least_elements_to_share_threads;
  for (const std::size_t size : {std::size_t{0}, std::size_t{1001}, packed_size + 3}) {
    gk::random::engine narrow(seed), wide(seed);
    std::vector<float> floats(size);
    std::vector<double> doubles(size);
    for (float& each : floats) each = narrow.uniform();
    for (double& each : doubles) each = wide.uniform<double>();
    CHECK_ELEMENTS(gk::random::uniform(size, seed), floats);
    CHECK_ELEMENTS(gk::random::uniform(1, size, seed), floats);
    CHECK_ELEMENTS(gk::random::uniform<double>(size, seed), doubles);
    gk::device_vector<float> padded(size + 1);
    gk::copy(gk::random::uniform(size, seed), padded.subspan(1, size));
    CHECK_ELEMENTS(padded.subspan(1, size), floats);
  }
}

TEST_CASE("an engine in a kernel has Philox's words", "[sanitize]") {
  constexpr unsigned threads = 33, count = 11;
  words expected;
  for (unsigned t = 0; t < threads; ++t) {
    for (unsigned k = t; k < t + count; ++k) expected.push_back(philox(seed, t, k / 4)[k % 4]);
  }
  gk::device_vector<std::uint32_t> ours(expected.size());
  gk::launch(draw_words, {.blocks = 1, .threads = threads}, ours, count);
  CHECK_ELEMENTS(ours, expected);
#if GPUKIT_CUDA
  gk::device_vector<std::uint32_t> theirs(expected.size());
  gk::launch(draw_curand_words, {.blocks = 1, .threads = threads}, theirs, count);
  CHECK_ELEMENTS(theirs, expected);
#endif
}

TEST_CASE("normals have the moments of independent standard ones") {
  const std::vector<float> x = gk::random::normal(100001, seed).to_host();
  CHECK_ELEMENTS(gk::random::normal(3, seed), {x[0], x[1], x[2]});
  double mean = 0, second = 0, fourth = 0, lagged = 0;
  for (std::size_t i = 1; i < x.size(); ++i) {
    mean += x[i] / 1e5;
    second += std::pow(x[i], 2) / 1e5;
    fourth += std::pow(x[i], 4) / 1e5;
    lagged += x[i] * x[i - 1] / 1e5;
  }
  // Four standard errors.
  CHECK(std::fabs(mean) < 0.013);
  CHECK(std::fabs(second - 1) < 0.018);
  CHECK(std::fabs(fourth - 3) < 0.125);
  CHECK(std::fabs(lagged) < 0.013);
}

TEST_CASE("bounded integers reach both bounds and nothing beyond") {
  const std::vector<int> narrow = gk::random::integers(1000, seed, -2, 1).to_host();
  CHECK(std::set<int>(narrow.begin(), narrow.end()) == std::set<int>{-2, -1, 0, 1});
  const auto top = gk::random::integers<std::int64_t>(99, seed, INT64_MAX - 1, INT64_MAX).to_host();
  CHECK(std::ranges::min(top) == INT64_MAX - 1);
  CHECK(std::ranges::max(top) == INT64_MAX);
  const auto all = gk::random::integers<std::int64_t>(99, seed, INT64_MIN, INT64_MAX).to_host();
  CHECK(std::ranges::min(all) < INT64_MIN / 2);
  CHECK(std::ranges::max(all) > INT64_MAX / 2);
  CHECK_REFUSED(gk::argument_error, gk::random::integers(1, 0, 5, 4), "5 and 4");
  CHECK_REFUSED(gk::argument_error, gk::random::integers<std::uint8_t>(1, 0, 0, 256), "256");
}

TEST_CASE("a random matrix holds the elements of the vector with its seed") {
  const auto check_same = [](const auto& matrix, const auto& vector) {
    CHECK((matrix.rows() == 2 && matrix.cols() == 3));
    CHECK_ELEMENTS(matrix, vector.to_host());
  };
  check_same(gk::random::normal(2, 3, seed), gk::random::normal(6, seed));
  check_same(gk::random::integers<std::uint32_t>(2, 3, seed),
             gk::random::integers<std::uint32_t>(6, seed));
  check_same(gk::random::integers(2, 3, seed, -50, 50), gk::random::integers(6, seed, -50, 50));
  CHECK_REFUSED(gk::argument_error, gk::random::integers(2, 3, seed, 5, 4), "5 and 4");
}

TEST_CASE("normals that are made in packs equal those that are made singly") {
  constexpr std::size_t few = 1'001, many = gk::detail::least_elements_to_share_threads;
  const auto check_start = [](const auto& singly, auto in_packs) {
    in_packs.resize(singly.size());
    CHECK_ELEMENTS(singly, in_packs);
  };
  check_start(gk::random::normal(few, seed), gk::random::normal(many, seed).to_host());
  check_start(gk::random::normal<double>(few, seed),
              gk::random::normal<double>(many, seed).to_host());
}

TEST_CASE("an engine's normals are Box and Muller's, made of two words each") {
  STATIC_CHECK(std::uniform_random_bit_generator<gk::random::engine>);
  STATIC_CHECK(gk::random::engine::min() == 0);
  STATIC_CHECK(gk::random::engine::max() == UINT32_MAX);
  gk::random::engine engine(seed), twin(seed);
  for (int i = 0; i < 5; ++i) {
    const double radius = std::sqrt(-2 * std::log((twin() + 1.0) * 0x1p-32));
    const double angle = 2 * std::numbers::pi * twin() * 0x1p-32;
    CHECK(std::fabs(engine.normal() - radius * std::cos(angle)) < 1e-4);
  }
}
