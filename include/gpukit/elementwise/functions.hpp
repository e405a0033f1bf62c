/// \file
/// Expressions that choose between elements, convert them, or take them apart.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/complex_functions.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/kernel/operators.hpp>

#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class A, class B>
struct common_of : std::common_type<A, B> {};
template <plain_number A, plain_number B>
  requires(!std::is_same_v<A, B>)
struct common_of<A, B> {
  using type = decltype(A{} + B{});
};

/// The type that holds either an `A` or a `B`.
template <class A, class B>
using common = typename common_of<A, B>::type;

template <class Extreme>
struct extreme_of_two : library_operator {
  template <class A, class B>
  GPUKIT_DEVICE_ONLY common<A, B> operator()(const A& a, const B& b) const {
    return Extreme{}(convert<common<A, B>>(a), convert<common<A, B>>(b));
  }
};

struct clamped : library_operator {
  template <class X, class Low, class High>
  GPUKIT_DEVICE_ONLY common<common<X, Low>, High> operator()(const X& x, const Low& low,
                                                             const High& high) const {
    return extreme_of_two<lesser>{}(extreme_of_two<greater>{}(x, low), high);
  }
};

struct chosen : library_operator {
  template <class Condition, class A, class B>
  GPUKIT_DEVICE_ONLY common<A, B> operator()(const Condition& first, const A& a, const B& b) const {
    return static_cast<bool>(first) ? convert<common<A, B>>(a) : convert<common<A, B>>(b);
  }
};

template <class To>
struct converted : library_operator {
  template <class A>
    requires std::is_constructible_v<To, const A&>
  GPUKIT_DEVICE_ONLY To operator()(const A& a) const {
    return convert<To>(a);
  }
};

template <bool Imaginary>
struct part_of : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY real_part<A> operator()(const A& a) const {
    if constexpr (complex_number<A>) {
      return Imaginary ? a.imag() : a.real();
    } else {
      return Imaginary ? A{} : a;
    }
  }
};

struct phase : library_operator {
  template <class Real>
  GPUKIT_DEVICE_ONLY Real operator()(const complex<Real>& z) const {
    return gpukit::arg(z);
  }
};

struct conjugate : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY A operator()(const A& a) const {
    if constexpr (complex_number<A>) {
      return conj(a);
    } else {
      return a;
    }
  }
};

struct squared_magnitude : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY auto operator()(const A& a) const -> real_part<decltype(a * a)> {
    if constexpr (complex_number<A>) {
      return abs2(a);
    } else {
      return a * a;
    }
  }
};

}  // namespace detail

/// The lesser of each pair. It is NaN if either is, and -0 is below +0.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<float> y = gk::minimum(x, 2);  // {1, 2, 2}
/// ```
template <class A, class B>
  requires detail::valid_operands<A, B>
auto minimum(A&& a, B&& b) {
  return detail::combine<detail::extreme_of_two<detail::lesser>>(std::forward<A>(a),
                                                                 std::forward<B>(b));
}

/// The greater of each pair. It is NaN if either is, and -0 is below +0.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<float> y = gk::maximum(x, 2);  // {2, 2, 3}
/// ```
template <class A, class B>
  requires detail::valid_operands<A, B>
auto maximum(A&& a, B&& b) {
  return detail::combine<detail::extreme_of_two<detail::greater>>(std::forward<A>(a),
                                                                  std::forward<B>(b));
}

/// `minimum(maximum(x, low), high)`.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<float> y = gk::clamp(x, 1.5, 2.5);  // {1.5, 2, 2.5}
/// ```
template <class X, class Low, class High>
  requires detail::valid_operands<X, Low, High>
auto clamp(X&& x, Low&& low, High&& high) {
  return detail::combine<detail::clamped>(std::forward<X>(x), std::forward<Low>(low),
                                          std::forward<High>(high));
}

/// `a` where `condition` is true, and `b` elsewhere. Both are evaluated for every element.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<float> y = gk::where(x > 1, x, 0);  // {0, 2, 3}
/// ```
template <class Condition, class A, class B>
  requires detail::valid_operands<Condition, A, B>
auto where(Condition&& condition, A&& a, B&& b) {
  detail::shared_shape({}, condition, a, b);
  using real_type = typename detail::widest_real<A, B>::type;
  return detail::map_expression(detail::chosen{},
                                detail::node_of(std::forward<Condition>(condition)),
                                detail::node_in<real_type>(std::forward<A>(a)),
                                detail::node_in<real_type>(std::forward<B>(b)));
}

/// Each element, converted as by `static_cast<T>`.
/// ```cpp
/// gk::device_vector<float> x{1.75f, -1.75f};
/// gk::device_vector<int> y = gk::cast<int>(x);  // {1, -1}
/// ```
template <class T, detail::array A>
auto cast(A&& a) {
  return detail::combine<detail::converted<T>>(std::forward<A>(a));
}

/// The real part of each element.
template <detail::gpukit_array A>
auto real(A&& a) {
  return detail::combine<detail::part_of<false>>(std::forward<A>(a));
}

/// The imaginary part of each element, which is zero unless it is complex.
template <detail::gpukit_array A>
auto imag(A&& a) {
  return detail::combine<detail::part_of<true>>(std::forward<A>(a));
}

/// The angle of each complex element, from -pi to pi.
template <detail::gpukit_array A>
  requires detail::complex_number<detail::value_of<A>>
auto arg(A&& a) {
  return detail::combine<detail::phase>(std::forward<A>(a));
}

/// The conjugate of each element.
template <detail::gpukit_array A>
auto conj(A&& a) {
  return detail::combine<detail::conjugate>(std::forward<A>(a));
}

/// The square of each element's magnitude.
template <detail::gpukit_array A>
auto abs2(A&& a) {
  return detail::combine<detail::squared_magnitude>(std::forward<A>(a));
}

}  // namespace gpukit::inline GPUKIT_ABI
