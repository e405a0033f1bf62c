/// \file
/// NumPy's types of number, and the conversions from them that keep every value.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::npy {

struct element_type {
  char kind = 'b';  ///< NumPy's letter: b, i, u, f or c.
  std::size_t bytes = 1;

  bool operator==(const element_type&) const = default;

  [[nodiscard]] bool exists() const {
    const auto is_real_size = [](std::size_t size) { return size == 4 || size == 8 || size == 16; };
    if (kind == 'i' || kind == 'u') return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    if (kind == 'f') return bytes == 2 || is_real_size(bytes);
    if (kind == 'c') return bytes % 2 == 0 && is_real_size(bytes / 2);
    return kind == 'b' && bytes == 1;
  }

  /// As NumPy prints it.
  [[nodiscard]] std::string name() const {
    if (kind == 'b') return "bool";
    if (kind == 'i' || kind == 'u') return text({kind == 'u' ? "uint" : "int", 8 * bytes});
    return text({kind == 'f' ? "float" : "complex", 8 * bytes});
  }
};

template <class T>
concept file_number = plain_number<real_part<T>> && sizeof(real_part<T>) <= 8;

/// Use as `static_assert(valid_file_element<T>())`, which explains a refusal.
template <class T>
constexpr bool valid_file_element() {
  static_assert(file_number<T>,
                "gpukit: a .npy file holds bool, integers, or real or complex numbers of up to "
                "double's size; give each member of a struct its own file");
  return true;
}

/// `T` is not `bfloat16`, which NumPy lacks.
template <file_number T>
constexpr element_type element_type_of() {
  if (std::is_same_v<T, bool>) return {'b', 1};
  if (std::is_integral_v<T>) return {std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
  return {complex_number<T> ? 'c' : 'f', sizeof(T)};
}

template <class To, class From>
constexpr bool holds_every() {
  using to = std::numeric_limits<real_part<To>>;
  using from = std::numeric_limits<real_part<From>>;
  return (complex_number<To> || !complex_number<From>) && (from::is_integer || !to::is_integer) &&
         (to::is_signed || !from::is_signed) && to::digits >= from::digits &&
         to::max_exponent >= from::max_exponent;
}

/// Turns `count` of a file's elements, in this machine's byte order, into a container's.
using converter = void (*)(const char* from, char* to, std::size_t count);

template <class To, class From>
void convert_elements(const char* from, char* to, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i, from += sizeof(From), to += sizeof(To)) {
    From value{};
    if constexpr (std::is_same_v<From, bool>) {
      value = *from != 0;  // Any other byte would not be a valid bool.
    } else {
      std::memcpy(static_cast<void*>(&value), from, sizeof value);
    }
    const To converted = convert<To>(convert<widened<From>>(value));
    std::memcpy(to, &converted, sizeof converted);
  }
}

/// How to read elements of one type as those of another.
struct conversion {
  const char* own_type = nullptr;  ///< The C++ type of the file's elements, if there is one.
  converter convert = nullptr;     ///< Null if a value could change.
  bool keeps_bits = false;
};

template <class To>
conversion conversion_to(const element_type& stored) {
  conversion found;
  const auto consider = [&]<class From>(std::type_identity<From>, const char* name) {
    if (element_type_of<From>() != stored) return;
    found.own_type = name;
    if constexpr (holds_every<To, From>()) {
      found.convert = convert_elements<To, From>;
      found.keeps_bits = holds_every<From, To>() && !std::is_same_v<From, bool>;
    }
  };
  consider(std::type_identity<bool>{}, "bool");
  consider(std::type_identity<std::int8_t>{}, "std::int8_t");
  consider(std::type_identity<std::int16_t>{}, "std::int16_t");
  consider(std::type_identity<std::int32_t>{}, "std::int32_t");
  consider(std::type_identity<std::int64_t>{}, "std::int64_t");
  consider(std::type_identity<std::uint8_t>{}, "std::uint8_t");
  consider(std::type_identity<std::uint16_t>{}, "std::uint16_t");
  consider(std::type_identity<std::uint32_t>{}, "std::uint32_t");
  consider(std::type_identity<std::uint64_t>{}, "std::uint64_t");
  consider(std::type_identity<half>{}, "gpukit::half");
  consider(std::type_identity<float>{}, "float");
  consider(std::type_identity<double>{}, "double");
  consider(std::type_identity<complex<float>>{}, "gpukit::complex<float>");
  consider(std::type_identity<complex<double>>{}, "gpukit::complex<double>");
  return found;
}

/// Reverses the bytes of each element, or of each part of a complex one.
inline void swap_byte_order(char* elements, std::size_t count, const element_type& type) {
  const std::size_t word = type.kind == 'c' ? type.bytes / 2 : type.bytes;
  for (char* at = elements; at != elements + count * type.bytes; at += word) {
    std::reverse(at, at + word);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::npy
