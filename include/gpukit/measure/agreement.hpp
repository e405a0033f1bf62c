/// \file
/// Whether two results are the same within a tolerance, and where they first are not.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/transfer.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// Finite numbers a and b agree if `|a - b| <= absolute + relative * max(|a|, |b|)`.
struct compare_tolerance {
  double relative = 0;  ///< As a fraction of the larger magnitude.
  double absolute = 0;  ///< For results near zero.
};

/// What compare() allows for elements of type `T`, unless it is told otherwise. It is zero for
/// all but floating and complex types.
template <class T>
constexpr compare_tolerance default_tolerance() {
  using real = detail::real_part<detail::device_element<T>>;
  if (std::is_same_v<real, bfloat16>) return {3e-2, 1e-3};
  if (std::is_same_v<real, half>) return {4e-3, 1e-4};
  if (std::is_same_v<real, float>) return {1e-4, 1e-6};
  if (std::is_floating_point_v<real>) return {1e-9, 1e-12};
  return {};
}

/// How two results compare.
struct agreement {
  compare_tolerance tolerance;    ///< What was allowed.
  std::size_t size = 0;           ///< The elements compared: none if the sizes differ.
  std::size_t mismatches = 0;     ///< How many of them disagree.
  std::size_t first_index = 0;    ///< The first that does, counted row after row.
  std::size_t shared_nans = 0;    ///< How many are NaN in both, which counts as agreeing.
  double largest_difference = 0;  ///< The largest `|a - b|` between finite numbers.
  std::string difference;         ///< The first difference in words, or empty if there is none.
};

namespace detail {

/// A result's own copy on the host. A single value has rank 0.
template <class T>
struct host_result {
  using value_type = T;
  std::vector<T> values;
  shape dims;
};

template <class Result>
concept bytewise_array =
    stored_array<Result> || (host_range<Result> && std::is_trivially_copyable_v<value_of<Result>>);

template <class Result>
auto host_result_of(const Result& result, [[maybe_unused]] source_location caller) {
  static_assert(!std::is_pointer_v<Result>,
                "gpukit: a pointer does not say how many elements to compare; return a std::span "
                "or a device_span");
  if constexpr (bytewise_array<const Result>) {
    const region memory = region_of(result, caller);
    return host_result<value_of<Result>>{download<value_of<Result>>(memory, caller), memory.dims};
  } else if constexpr (std::is_same_v<Result, std::vector<bool>>) {
    return host_result<bool>{result, vector_shape(result.size())};  // Its elements are proxies.
  } else if constexpr (requires { std::begin(result) != std::end(result); }) {
    host_result<device_element<plain<decltype(*std::begin(result))>>> copy;
    for (const auto& value : result) copy.values.push_back(value);
    copy.dims = vector_shape(copy.values.size());
    return copy;
  } else {
    host_result<device_element<Result>> copy;
    copy.values.push_back(result);
    return copy;
  }
}

template <class T>
concept any_number = plain_number<real_part<T>>;

/// Holds every number exactly, 64-bit integers too.
struct wide_number {
  long double real, imag;
};

template <any_number T>
wide_number widest_form(const T& x) {
  if constexpr (complex_number<T>) {
    return {widest_form(x.real()).real, widest_form(x.imag()).real};
  } else {
    return {static_cast<long double>(static_cast<widened<T>>(x)), 0};
  }
}

/// `x` as text, with enough digits to tell any two values apart.
template <class T>
std::string value_text([[maybe_unused]] const T& x) {
  if constexpr (complex_number<T>) {
    return text({"(", value_text(x.real()), ", ", value_text(x.imag()), ")"});
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    return text({x});
  } else if constexpr (plain_number<T>) {
    char digits[64];
    std::snprintf(digits, sizeof digits, "%.*Lg", std::numeric_limits<T>::max_digits10,
                  widest_form(x).real);
    return digits;
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    std::string bytes = "the bytes";
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      char digits[4];
      std::snprintf(digits, sizeof digits, " %02x", reinterpret_cast<const unsigned char*>(&x)[i]);
      bytes += digits;
    }
    return bytes;
  } else {
    return text({"its own ", type_name<T>()});
  }
}

/// Whether two elements agree. It also updates `found`'s shared NaNs and largest difference.
template <class A, class B>
bool elements_agree(const A& first, const B& second, [[maybe_unused]] agreement& found) {
  if constexpr (any_number<A> && any_number<B>) {
    const auto a = widest_form(first);
    const auto b = widest_form(second);
    const bool a_is_nan = std::isnan(a.real) || std::isnan(a.imag);
    const bool b_is_nan = std::isnan(b.real) || std::isnan(b.imag);
    if (a_is_nan && b_is_nan) ++found.shared_nans;
    if (a_is_nan || b_is_nan) return a_is_nan == b_is_nan;
    if (a.real == b.real && a.imag == b.imag) return true;
    const auto magnitude = larger(std::hypot(a.real, a.imag), std::hypot(b.real, b.imag));
    if (std::isinf(magnitude)) return false;
    const auto gap = std::hypot(a.real - b.real, a.imag - b.imag);
    found.largest_difference = larger(found.largest_difference, static_cast<double>(gap));
    return gap <= found.tolerance.absolute + found.tolerance.relative * magnitude;
  } else {
    static_assert(
        requires { first == second; },
        "gpukit: compare needs results whose elements are numbers, or can be compared with ==");
    return first == second;
  }
}

template <class A, class B>
agreement agreement_of(const host_result<A>& cpu, const host_result<B>& gpu,
                       const compare_tolerance& tolerance) {
  agreement found;
  found.tolerance = tolerance;
  if (cpu.dims.size() != gpu.dims.size() || !shapes_match(cpu.dims, gpu.dims)) {
    found.difference =
        text({"the CPU gave ", shape_text(cpu.dims), " and the GPU ", shape_text(gpu.dims)});
    return found;
  }
  found.size = cpu.values.size();
  for (std::size_t i = 0; i < found.size; ++i) {
    if (elements_agree<A, B>(cpu.values[i], gpu.values[i], found)) continue;
    if (found.mismatches++ == 0) found.first_index = i;
  }
  if (found.mismatches == 0) return found;

  const std::size_t at = found.first_index;
  const shape& dims = cpu.dims.rank >= gpu.dims.rank ? cpu.dims : gpu.dims;
  if (dims.rank == 1) found.difference = text({"at index ", at, " "});
  if (dims.rank == 2) {
    found.difference = text({"at row ", at / dims.cols(), ", column ", at % dims.cols(), " "});
  }
  for (int axis = 0; axis < dims.rank && dims.rank > 2; ++axis) {
    found.difference += text({axis == 0 ? "at {" : ", ", at / dims.size(axis + 1) % dims[axis],
                              axis + 1 == dims.rank ? "} " : ""});
  }
  found.difference += text({"the CPU gave ", value_text<A>(cpu.values[at]), " and the GPU ",
                            value_text<B>(gpu.values[at])});
  return found;
}

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
