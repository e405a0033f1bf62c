/// \file
/// Converting elements to a narrower type without wrapping or overflow.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/elementwise/combine.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class To>
struct saturating : library_operator {
  static_assert(plain_number<To>, "gpukit: saturate_cast converts to an integer or real type");
  using bound = std::conditional_t<std::is_integral_v<To>, To, double>;
  static constexpr bound least = static_cast<bound>(std::numeric_limits<To>::lowest());
  static constexpr bound most = static_cast<bound>(std::numeric_limits<To>::max());

  template <plain_number From>
  GPUKIT_DEVICE_ONLY To operator()(From x) const {
    if constexpr (!std::is_integral_v<To>) {
      using real = std::conditional_t<real_number<From> && sizeof(To) < 8, widened<From>, double>;
      const auto value = static_cast<real>(x);
      if (value < static_cast<real>(least)) return convert<To>(bound{least});
      return value > static_cast<real>(most) ? convert<To>(bound{most}) : convert<To>(x);
    } else if constexpr (real_number<From>) {
      const widened<From> whole = std::rint(static_cast<widened<From>>(x));
      // `most` may round up to a power of two, which is then the first number that does not fit.
      if (whole >= static_cast<widened<From>>(most)) return most;
      if (whole > static_cast<widened<From>>(least)) return static_cast<To>(whole);
      return std::isnan(whole) ? To{} : least;
    } else if (is_negative(x)) {
      return static_cast<std::int64_t>(x) < static_cast<std::int64_t>(least) ? least
                                                                             : static_cast<To>(x);
    } else {
      return static_cast<std::uint64_t>(x) > static_cast<std::uint64_t>(most) ? most
                                                                              : static_cast<To>(x);
    }
  }
};

}  // namespace detail

/// Each element as the nearest finite `T`, so 300 becomes the byte 255 and -5 the byte 0. Unlike
/// cast() it rounds a fraction, halves to even. NaN becomes 0 in an integer type.
/// ```cpp
/// gk::device_vector<float> x{-5, 1.75f, 300};
/// auto bytes = gk::saturate_cast<std::uint8_t>(x);  // {0, 2, 255}
/// ```
template <class T, detail::array A>
auto saturate_cast(A&& a) {
  return detail::combine<detail::saturating<T>>(std::forward<A>(a));
}

}  // namespace gpukit::inline GPUKIT_ABI
