/// \file
/// What may be an element of a device array, and how one is held before it has a value.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// For a `static_assert` that fires only when its template is used.
template <class...>
inline constexpr bool never = false;

/// `std::remove_cv_t`, avoiding the built-in that GCC 13's library uses for it. nvcc copies that
/// built-in into any signature that names a class first instantiated through it, such as a user's
/// `std::vector<double>`, and GCC then rejects the signature.
template <class T>
using unqualified = std::remove_const_t<std::remove_volatile_t<T>>;

/// Use as `static_assert(valid_element<T>())`, to fail with a message that names the rule.
template <class T>
constexpr bool valid_element() {
  static_assert(!std_complex<unqualified<T>>,
                "gpukit: nvcc drops the arithmetic of std::complex on the device; use "
                "gpukit::complex, which copies to and from it");
  static_assert(std::is_trivially_copyable_v<T>,
                "gpukit: an element must be trivially copyable, since it is copied as bytes");
  static_assert(alignof(T) <= 256,
                "gpukit: an element's alignment can be at most 256 bytes, that of device memory");
  return true;
}

template <class T>
struct device_element_of {
  using type = T;
};
template <std_complex T>
struct device_element_of<T> {
  using type = complex<typename T::value_type>;
};

/// The type that a host element has once it is on the device.
template <class T>
using device_element = typename device_element_of<unqualified<T>>::type;

/// Room for a `T`, which need not have a default constructor.
template <class T>
union uninitialized {
  GPUKIT_FN uninitialized() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  T value;
};

/// The bytes of `from`, as a `To` of the same size.
template <class To, class From>
GPUKIT_FN GPUKIT_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  uninitialized<To> to;
  __builtin_memcpy(static_cast<void*>(&to.value), static_cast<const void*>(&from), sizeof(To));
  return to.value;
}

/// A `T` of all zero bits, even if it has no default constructor.
template <class T>
GPUKIT_FN GPUKIT_INLINE T zero_bits() {
  const unsigned char bits[sizeof(T)] = {};
  return same_bits<T>(bits);
}

/// `T()`, or all zero bits if `T` has no default constructor.
template <class T>
T zero() {
  if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else {
    return zero_bits<T>();
  }
}

/// The `T` that lies `bytes` past `from`.
template <class T>
GPUKIT_FN GPUKIT_INLINE T* bytes_past(T* from, std::ptrdiff_t bytes) {
  using byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<byte*>(from) + bytes);
}

/// Prints an element of any type, as "?" if it has no `<<`.
template <class T, class Stream>
void print_value(Stream& stream, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    stream << +value;  // A byte is a number, not a character.
  } else if constexpr (std::is_convertible_v<T, const void*> && std::is_pointer_v<T>) {
    stream << static_cast<const void*>(value);  // The stream would follow a `char*`.
  } else if constexpr (requires { stream << value; }) {
    stream << value;
  } else {
    stream << '?';
  }
}

/// Converts as assignment does, with no warning: the caller chose both types.
template <class To, class From>
GPUKIT_FN GPUKIT_INLINE constexpr To convert(const From& from) {
  if constexpr (plain_number<From> && complex_number<To>) {
    return To(static_cast<typename To::value_type>(from));
  } else {
    return static_cast<To>(from);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
