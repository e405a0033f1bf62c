/// \file
/// A few values of any types, as one element of a device array.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>

#include <cstddef>
#include <iosfwd>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

template <class... T>
class tuple;

namespace detail {

/// One of several bases, which together hold a value for each index `I`.
template <std::size_t I, class T>
struct slot {
  T held;
};

template <std::size_t I, class T>
GPUKIT_FN GPUKIT_INLINE constexpr T& held_in(slot<I, T>& place) {
  return place.held;
}
template <std::size_t I, class T>
GPUKIT_FN GPUKIT_INLINE constexpr const T& held_in(const slot<I, T>& place) {
  return place.held;
}

template <class Indices, class... T>
struct tuple_parts;

template <std::size_t... I, class... T>
struct tuple_parts<std::index_sequence<I...>, T...> : slot<I, T>... {
  template <class Other>
  GPUKIT_FN GPUKIT_INLINE static constexpr tuple_parts from(const Other& other) {
    return {{convert<T>(held_in<I>(other))}...};
  }
  [[nodiscard]] GPUKIT_FN constexpr bool equals(const tuple_parts& other) const {
    return ((held_in<I>(*this) == held_in<I>(other)) && ...);
  }
  [[nodiscard]] GPUKIT_FN constexpr bool precedes(const tuple_parts& other) const {
    bool is_less = false;
    static_cast<void>((((is_less = held_in<I>(*this) < held_in<I>(other)) ||
                        held_in<I>(other) < held_in<I>(*this)) ||
                       ...));
    return is_less;
  }
  [[nodiscard]] GPUKIT_FN constexpr tuple<T...> plus(const tuple_parts& other) const {
    return {convert<T>(held_in<I>(*this) + held_in<I>(other))...};
  }
  template <class Stream>
  void print(Stream& stream) const {
    ((stream << (I == 0 ? "(" : ", "), print_value(stream, held_in<I>(*this))), ...);
    stream << ')';
  }
};

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<tuple<T...>> = true;

}  // namespace detail

/// Like `std::tuple`, but trivially copyable and usable in a kernel. It is the element of a zip.
/// Take it apart with `auto [a, b] = t`, or with get().
/// ```cpp
/// gk::tuple<int, float> pair(1, 2.5f);
/// auto [count, weight] = pair;
/// ```
template <class... T>
class tuple {
 public:
  /// Leaves numbers unset, as a struct does. `tuple{}` sets them to zero.
  tuple() = default;

  /// Holds `values`.
  GPUKIT_FN GPUKIT_INLINE constexpr tuple(const T&... values) : parts_{{values}...} {}

  /// Converts each of `other`'s values, as assignment does.
  template <class... U>
    requires(sizeof...(U) == sizeof...(T) && (std::is_convertible_v<U, T> && ...))
  GPUKIT_FN GPUKIT_INLINE constexpr tuple(const tuple<U...>& other)
      : parts_(parts::from(other.parts_)) {}

  /// Value number `I`.
  template <std::size_t I>
  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE constexpr auto& get() & {
    return detail::held_in<I>(parts_);
  }
  /// Value number `I` of a temporary.
  template <std::size_t I>
  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE constexpr auto&& get() && {
    return std::move(detail::held_in<I>(parts_));
  }
  /// Value number `I`, to read.
  template <std::size_t I>
  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE constexpr const auto& get() const& {
    return detail::held_in<I>(parts_);
  }

  /// Whether all the values are equal.
  GPUKIT_FN friend constexpr bool operator==(const tuple& a, const tuple& b) {
    return a.parts_.equals(b.parts_);
  }

  /// Compares the first values that differ, as a dictionary does.
  GPUKIT_FN friend constexpr bool operator<(const tuple& a, const tuple& b) {
    return a.parts_.precedes(b.parts_);
  }
  /// Whether `b < a`.
  GPUKIT_FN friend constexpr bool operator>(const tuple& a, const tuple& b) { return b < a; }

  /// Adds value by value, in the values' own types.
  GPUKIT_FN friend constexpr tuple operator+(const tuple& a, const tuple& b) {
    return a.parts_.plus(b.parts_);
  }

  /// Prints "(1, 2.5)".
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const tuple& values) {
    values.parts_.print(stream);
    return stream;
  }

 private:
  template <class...>
  friend class tuple;
  using parts = detail::tuple_parts<std::index_sequence_for<T...>, T...>;

  parts parts_;
};

/// Value number `I` of `values`.
template <std::size_t I, class... T>
GPUKIT_FN GPUKIT_INLINE constexpr auto& get(tuple<T...>& values) {
  return values.template get<I>();
}

/// Value number `I` of `values`, to read.
template <std::size_t I, class... T>
GPUKIT_FN GPUKIT_INLINE constexpr const auto& get(const tuple<T...>& values) {
  return values.template get<I>();
}

}  // namespace gpukit::inline GPUKIT_ABI

/// \cond
// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings look for these
template <class... T>
struct std::tuple_size<gpukit::tuple<T...>> : std::integral_constant<std::size_t, sizeof...(T)> {};

template <std::size_t I, class... T>
struct std::tuple_element<I, gpukit::tuple<T...>> {
  using type =
      std::remove_reference_t<decltype(gpukit::get<I>(std::declval<gpukit::tuple<T...>&>()))>;
};
// NOLINTEND(bugprone-std-namespace-modification)
/// \endcond
