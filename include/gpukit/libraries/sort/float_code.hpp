/// \file
/// Floating-point numbers as unsigned codes, in a sort's order.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

template <std::size_t Bytes>
using word_of_size = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
concept binary_float = real_number<T> && sizeof(T) <= 8;

/// Maps the bits of a `T`, one to one, to an unsigned code that has the numbers in order and every
/// NaN after them.
template <binary_float T, bool Descending>
struct float_code {
  using word = word_of_size<sizeof(T)>;
  static constexpr word all_ones = std::numeric_limits<word>::max();
  static constexpr word sign = all_ones / 2 + 1;
  static constexpr word fraction = (word{1} << (std::numeric_limits<T>::digits - 1)) - 1;
  static constexpr word infinity = sign - 1 - fraction;
  static constexpr word flip = Descending ? sign : 0;

  /// Subtracting `fraction` wraps the NaNs that would come first around to the end.
  GPUKIT_FN static constexpr word encode(word bits) {
    const word mask = ((bits ^ flip) & sign) != 0 ? word{all_ones} : word{sign};
    return static_cast<word>((bits ^ flip ^ mask) - fraction);
  }

  GPUKIT_FN static constexpr word decode(word code) {
    const auto ordered = static_cast<word>(code + fraction);
    const word mask = (ordered & sign) != 0 ? word{sign} : word{all_ones};
    return static_cast<word>(ordered ^ mask ^ flip);
  }

  /// Gives both zeros one code, and every NaN the last.
  GPUKIT_FN static constexpr word rank(word code) {
    constexpr word last_number = sign + infinity - fraction;
    constexpr word second_zero = sign - fraction;
    if constexpr (sizeof(word) == 8) {
      // Both cases are rare, and the high half rules them out in half the instructions.
      const word high = code >> 32;
      const bool is_ordinary =
          static_cast<unsigned>(high) < static_cast<unsigned>(last_number >> 32) &&
          static_cast<unsigned>(high) != static_cast<unsigned>((second_zero - 1) >> 32);
      // NOLINTNEXTLINE(readability-implicit-bool-conversion): the built-in takes and gives a long
      if (__builtin_expect(is_ordinary, 1)) return code;
    }
    if (code > last_number) return all_ones;
    return code == second_zero - 1 ? second_zero : code;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
