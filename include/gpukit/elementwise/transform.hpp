/// \file
/// Writing a callable's results, or one value, to every element of an array.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/array.hpp>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

// The result is converted on the device, so the host need not know what `f` returns.
template <waiting Mode>
struct transform_function {
  template <array A, array Out, class F>
  void operator()(const A& a, Out&& out, const F& f,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE(Mode == waiting::never ? "transform_async" : "transform");
    assign(make_map<value_of<Out>>(f, node_of(a)), out, caller, Mode);
  }

  template <array A, array B, array Out, class F>
  void operator()(const A& a, const B& b, Out&& out, const F& f,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE(Mode == waiting::never ? "transform_async" : "transform");
    assign(make_map<value_of<Out>>(f, node_of(a), node_of(b)), out, caller, Mode);
  }
};

}  // namespace detail

/// `transform(a, out, f)` sets `out[i] = f(a[i])`, and `transform(a, b, out, f)` sets
/// `out[i] = f(a[i], b[i])`.
///
/// An input is a container, view, expression or host range, and `out` any of these but an
/// expression. `out` may alias the inputs in any way. It waits if `f` is your own or the host can
/// touch an operand. Throws argument_error if the sizes differ. Host ranges pass through the device
/// in chunks, so they may be larger than its memory; if the call fails midway, a host output may be
/// partly written. It is an object, so that an unqualified call never finds `std::transform`
/// instead.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3}, y(3);
/// gk::transform(x, y, [] GPUKIT_FN(float v) { return v * v; });  // {1, 4, 9}
/// ```
inline constexpr detail::transform_function<detail::waiting::as_needed> transform{};

/// As transform, but it does not wait, so it refuses host ranges and a later call reports a fault.
/// ```cpp
/// gk::transform_async(x, y, [] GPUKIT_FN(float v) { return v * v; });
/// ```
inline constexpr detail::transform_function<detail::waiting::never> transform_async{};

/// Sets every element of a container, view or host range to `value`. It waits only if the host can
/// touch `out`.
/// ```cpp
/// gk::device_vector<float> x(3);
/// gk::fill(x, 7);  // {7, 7, 7}
/// ```
template <detail::array Out>
void fill(Out&& out, const detail::value_of<Out>& value,
          source_location caller = source_location::current()) {
  GPUKIT_TRACE("fill");
  using element = detail::value_of<Out>;
  detail::assign(detail::generated_node<element, 0, detail::constant<element>>{{}, {value}}, out,
                 caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
