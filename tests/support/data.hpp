/// \file
/// Element types of awkward sizes, and seeded random data that is the same on every platform.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace test {

/// A user's number type: `N` unsigned parts that add and multiply separately, and wrap.
template <class T, int N>
struct parts {
  T part[N];

  GPUKIT_FN friend parts operator+(parts a, const parts& b) {
    for (int i = 0; i < N; ++i) a.part[i] = static_cast<T>(a.part[i] + b.part[i]);
    return a;
  }

  GPUKIT_FN friend parts operator*(parts a, const parts& b) {
    for (int i = 0; i < N; ++i) a.part[i] = static_cast<T>(a.part[i] * b.part[i]);
    return a;
  }

  GPUKIT_FN friend bool operator==(const parts& a, const parts& b) {
    for (int i = 0; i < N; ++i) {
      if (a.part[i] != b.part[i]) return false;
    }
    return true;
  }
};

using bytes3 = parts<std::uint8_t, 3>;
using bytes12 = parts<std::uint32_t, 3>;
using bytes16 = parts<std::uint64_t, 2>;
using bytes40 = parts<std::uint64_t, 5>;
using bytes72 = parts<std::uint64_t, 9>;

/// A user's type with no default constructor.
struct label {
  GPUKIT_FN explicit label(int number) : id(number) {}
  int id;
};

/// Number `index` of SplitMix64's sequence. The standard's distributions differ between libraries.
GPUKIT_FN inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

class random_source {
 public:
  explicit random_source(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits() { return random_bits(seed_, drawn_++); }

  /// From `low` to `high`, both included.
  std::size_t between(std::size_t low, std::size_t high) { return low + bits() % (high - low + 1); }

  /// Unsigned types take any value. The others are whole numbers from -8 to 8, so that their sums
  /// and products are exact in any order, fused or not.
  template <class T>
  T value() {
    if constexpr (std::is_unsigned_v<T>) {
      return static_cast<T>(bits());
    } else if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(static_cast<int>(bits() % 17) - 8);
    } else if constexpr (requires(T z) { z.imag(); }) {
      return T{value<typename T::value_type>(), value<typename T::value_type>()};
    } else {
      T whole{};
      for (auto& part : whole.part) part = value<std::remove_reference_t<decltype(part)>>();
      return whole;
    }
  }

  template <class T>
  std::vector<T> values(std::size_t count) {
    std::vector<T> all(count);
    for (T& each : all) each = value<T>();
    return all;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

/// 0, 1, 2 and so on.
template <class T = int>
std::vector<T> counting(std::size_t count) {
  std::vector<T> all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = static_cast<T>(i);
  return all;
}

}  // namespace test
