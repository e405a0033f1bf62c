/// \file
/// Running totals, of a whole array or along an axis.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce/accumulation.hpp>
#include <gpukit/algorithm/scan/run.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/kernel/operators.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The type that takes an initial value's place in an inclusive scan: `Out` if both types are
/// integers or both are real, and otherwise `In`.
template <class In, class Out>
using implied_initial = std::conditional_t<(std::is_integral_v<In> && std::is_integral_v<Out>) ||
                                               (real_number<In> && real_number<Out>),
                                           Out, In>;

struct inclusive_scan_function {
  template <array In, array Out, meant_as_callable Op = plus>
  void operator()(const In& in, Out&& out, const Op& op = {},
                  source_location caller = source_location::current()) const {
    run(in, out, op, whole_array{}, caller);
  }

  template <array In, array Out, meant_as_callable Op, axis_choice Axes>
  void operator()(const In& in, Out&& out, const Op& op, const Axes& chosen,
                  source_location caller = source_location::current()) const {
    run(in, out, op, chosen, caller);
  }

  template <array In, array Out, axis_choice Axes>
  void operator()(const In& in, Out&& out, const Axes& chosen,
                  source_location caller = source_location::current()) const {
    run(in, out, plus{}, chosen, caller);
  }

 private:
  template <class Chosen, class In, class Out, class Op>
  static void run(const In& in, Out& out, const Op& op, const Chosen& chosen,
                  source_location caller) {
    GPUKIT_TRACE("inclusive_scan");
    using total = total_of<Op, implied_initial<value_of<In>, value_of<Out>>, In>;
    run_scan<accumulator_of<Op, total, value_of<Out>>>(in, out, no_initial_value{}, op, chosen,
                                                       caller);
  }
};

struct exclusive_scan_function {
  template <array In, array Out, class Init, meant_as_callable Op = plus>
  void operator()(const In& in, Out&& out, const Init& init, const Op& op = {},
                  source_location caller = source_location::current()) const {
    run(in, out, init, op, whole_array{}, caller);
  }

  template <array In, array Out, class Init, meant_as_callable Op, axis_choice Axes>
  void operator()(const In& in, Out&& out, const Init& init, const Op& op, const Axes& chosen,
                  source_location caller = source_location::current()) const {
    run(in, out, init, op, chosen, caller);
  }

  template <array In, array Out, class Init, axis_choice Axes>
  void operator()(const In& in, Out&& out, const Init& init, const Axes& chosen,
                  source_location caller = source_location::current()) const {
    run(in, out, init, plus{}, chosen, caller);
  }

 private:
  template <class Chosen, class In, class Out, class Init, class Op>
  static void run(const In& in, Out& out, const Init& init, const Op& op, const Chosen& chosen,
                  source_location caller) {
    GPUKIT_TRACE("exclusive_scan");
    using total = accumulator_of<Op, total_of<Op, Init, In>, value_of<Out>>;
    run_scan<total>(in, out, convert<total>(init), op, chosen, caller);
  }
};

}  // namespace detail

/// `inclusive_scan(in, out, op)` sets `out[i]` to `in[0] op ... op in[i]`. Add `along(k)` to scan
/// along one axis, per_row or per_col for a matrix, or segments to start again at each.
///
/// `op`, which is addition if left out, must be associative but need not commute. How the
/// operations are grouped depends only on the shape, the types and any chunks of host data, so a
/// floating-point result has the same bits on every run. Addition and the other standard operators
/// add 16-bit floats as `float`, and are as wide as `out` needs; your own works in the type that it
/// returns. `out` may alias `in`. It waits as transform does. Throws argument_error if the sizes
/// differ.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3}, y(3);
/// gk::inclusive_scan(x, y);  // {1, 3, 6}
/// ```
inline constexpr detail::inclusive_scan_function inclusive_scan{};

/// `exclusive_scan(in, out, init, op)` sets `out[i]` to `init op in[0] op ... op in[i - 1]`.
/// Otherwise it is like inclusive_scan.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3}, y(3);
/// gk::exclusive_scan(x, y, 0.0f);  // {0, 1, 3}
/// ```
inline constexpr detail::exclusive_scan_function exclusive_scan{};

}  // namespace gpukit::inline GPUKIT_ABI
