/// \file
/// Adding values to the elements that their indices name.
#pragma once

#include <gpukit/algorithm/scatter/kernel.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/memory/index_check.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class T, class Index>
struct addition {
  Index index;
  T amount;
};

template <class T, class Index>
struct make_addition : library_operator {
  template <class Value>
  GPUKIT_DEVICE_ONLY addition<T, Index> operator()(const Value& value, Index index) const {
    return {index, convert<T>(value)};
  }
};

template <class T>
struct array_sink {
  using cell_type = T;
  static constexpr bool sums_runs = true;
  strided_layout<T> out;
  std::size_t slots;
  index_guard guard;

  template <class Index>
  __device__ GPUKIT_INLINE bool locate(const addition<T, Index>& x, std::size_t& slot,
                                       T& amount) const {
    slot = static_cast<std::size_t>(x.index);
    amount = x.amount;
    return guard.admits(x.index);
  }
  __device__ void add(std::size_t slot, const T& amount) const {
    add_atomically(out.address(slot), amount);
  }
};

}  // namespace detail

/// Does `out[indices[i]] += values[i]` for every i, in no fixed order. `values` may be one scalar,
/// and a matrix `out` is indexed row after row.
///
/// It always waits. Throws argument_error if `values` and `indices` differ in size. If an index is
/// out of range, it skips that one, adds the rest and throws kernel_fault; the process can go on.
template <class Values, detail::array Indices, detail::array Out>
void scatter_add(const Values& values, const Indices& indices, Out&& out,
                 source_location caller = source_location::current()) {
  GPUKIT_TRACE("scatter_add");
  using element = detail::value_of<Out>;
  using index = detail::value_of<Indices>;
  static_assert(detail::valid_output<Out>());
  static_assert(detail::integer<index>, "gpukit: indices must be integers");
  static_assert(detail::fits_an_atomic<element> || detail::complex_number<element>,
                "gpukit: scatter_add needs complex elements, or ones of 1, 2, 4 or 8 bytes that "
                "are aligned to their size");
  const auto node = detail::make_map<detail::addition<element, index>>(
      detail::make_addition<element, index>{}, detail::node_of(values), detail::node_of(indices));
  const std::size_t size = node.dims(caller).size();
  if (size == 0) return;
  detail::operation call(caller);
  const detail::region target = call.output(detail::region_of(out), true);
  detail::enqueue_scatter(
      call, node, size,
      detail::array_sink<element>{detail::strided_layout<element>::of(target), target.size(),
                                  call.guard("scatter_add", target.size())});
  call.finish();
}

}  // namespace gpukit::inline GPUKIT_ABI
