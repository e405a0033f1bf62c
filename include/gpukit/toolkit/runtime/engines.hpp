/// \file
/// Seeds the generators of detail/engines.hpp, and moves them on.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>
#include <gpukit/kernel/random.hpp>
#include <gpukit/toolkit/detail/engines.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

/// \cond
namespace gpukit_cpu {

/// A jump ahead of the xorshift, which is linear in its 160 bits. `image[k]` is what bit k becomes.
struct xorshift_jump {
  using bits = std::array<std::uint32_t, 5>;
  bits image[160];

  static xorshift_jump one_step() {
    xorshift_jump made{};
    for (std::size_t bit = 0; bit < 160; ++bit) {
      xorwow probe{};
      probe.words[bit / 32] = 1U << bit % 32;
      probe();
      made.image[bit] = std::to_array(probe.words);
    }
    return made;
  }

  [[nodiscard]] bits of(const bits& given) const {
    bits sum{};
    for (std::size_t word = 0; word < 5; ++word) {
      for (std::uint32_t left = given[word]; left != 0; left &= left - 1) {
        const bits& part = image[word * 32 + static_cast<std::size_t>(__builtin_ctz(left))];
        for (std::size_t k = 0; k < 5; ++k) sum[k] ^= part[k];
      }
    }
    return sum;
  }

  /// The jumps of 2^0 to 2^130 steps.
  static const std::vector<xorshift_jump>& powers_of_two() {
    static const std::vector<xorshift_jump> all = [] {
      std::vector<xorshift_jump> made(131, one_step());
      for (std::size_t power = 1; power < made.size(); ++power) {
        const xorshift_jump& half = made[power - 1];
        for (std::size_t bit = 0; bit < 160; ++bit)
          made[power].image[bit] = half.of(half.image[bit]);
      }
      return made;
    }();
    return all;
  }
};

/// The starting words are Marsaglia's, and the scrambling of the seed has cuRAND's constants.
GPUKIT_SERVICE void xorwow::start(std::uint64_t seed) {
  const std::uint32_t low = (static_cast<std::uint32_t>(seed) ^ 0xaad26b49U) * 1099087573U;
  const std::uint32_t high = (static_cast<std::uint32_t>(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
  *this = {{},
           {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
           6615241 + low + high};
}

GPUKIT_SERVICE void xorwow::skip(std::uint64_t subsequences, std::uint64_t count) {
  xorshift_jump::bits now = std::to_array(words);
  const auto jump = [&now](std::uint64_t times, std::size_t power) {
    for (; times != 0; times /= 2, ++power) {
      if (times % 2 != 0) now = xorshift_jump::powers_of_two()[power].of(now);
    }
  };
  jump(count, 0);
  jump(subsequences, 67);
  std::ranges::copy(now, words);
  counter += counter_step * static_cast<std::uint32_t>(count);
}

GPUKIT_SERVICE void philox_stream::skip(std::uint64_t subsequences, std::uint64_t count) {
  subsequence += subsequences;
  position += count;
  std::copy_n(gpukit::detail::philox(key, subsequence, position / 4).words, 4, block);
}

/// Whether x generates every non-zero remainder of `polynomial`, whose coefficients are its bits.
inline bool is_primitive(std::uint32_t polynomial) {
  const std::uint32_t top = std::bit_floor(polynomial);
  const auto times = [=](std::uint32_t a, std::uint32_t b) {
    std::uint32_t product = 0;
    for (; b != 0; b /= 2, a = a * 2 ^ (a * 2 >= top ? polynomial : 0)) product ^= b % 2 * a;
    return product;
  };
  const auto is_one_at = [&](std::uint32_t power) {
    std::uint32_t result = 1;
    for (std::uint32_t square = times(1, 2); power != 0;
         power /= 2, square = times(square, square)) {
      if (power % 2 != 0) result = times(result, square);
    }
    return result == 1;
  };
  const std::uint32_t order = top - 1;
  if (!is_one_at(order)) return false;
  for (std::uint32_t factor = 1; factor * factor <= order; factor += 2) {
    if (order % factor != 0) continue;
    if ((factor != order && is_one_at(factor)) || (factor != 1 && is_one_at(order / factor)))
      return false;
  }
  return true;
}

/// Each dimension after the first has the next primitive polynomial. Its first directions may be
/// any odd numbers: cuRAND has a table of chosen ones, and these are pseudorandom.
GPUKIT_SERVICE const unsigned long long* sobol_directions() {
  static const std::vector<unsigned long long> all = [] {
    std::vector<unsigned long long> made;
    made.reserve(std::size_t{64} * sobol_dimensions);
    for (unsigned k = 0; k < 64; ++k) made.push_back(1ULL << (63 - k));
    gpukit::random::engine draw(0);
    for (std::uint32_t polynomial = 3; made.size() < std::size_t{64} * sobol_dimensions;
         polynomial += 2) {
      if (!is_primitive(polynomial)) continue;
      const auto degree = static_cast<unsigned>(31 - std::countl_zero(polynomial));
      for (unsigned k = 0; k < degree; ++k) made.push_back((draw() | 1ULL) << (63 - k));
      for (unsigned k = degree; k < 64; ++k) {
        unsigned long long next = made[made.size() - degree] >> degree;
        for (unsigned back = 1; back <= degree; ++back)
          next ^= (polynomial >> (degree - back) & 1U) * made[made.size() - back];
        made.push_back(next);
      }
    }
    return made;
  }();
  return all.data();
}

}  // namespace gpukit_cpu
/// \endcond
