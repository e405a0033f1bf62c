/// \file
/// Adding values to the elements that their indices name.
#pragma once

#include <gpukit/algorithm/scatter/kernel.hpp>
#include <gpukit/core/complex_functions.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/index_check.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Whether `T += Value` truncates the sum, which converting the value to `T` first would not match.
template <class T, class Value>
concept truncates_sum = std::integral<T> && real_number<Value>;

/// The type in which a `Value` is added to a `T`.
template <class T, class Value>
using amount_of = std::conditional_t<truncates_sum<T, Value>, double, widened<T>>;

template <class Amount, class Index>
struct addition {
  Index index;
  Amount amount;
};

template <class Amount, class Index>
struct make_addition : library_operator {
  template <class Value>
  GPUKIT_DEVICE_ONLY addition<Amount, Index> operator()(const Value& value, Index index) const {
    return {index, convert<Amount>(value)};
  }
};

/// `*cell += amount`, for an integer and an amount that is not whole.
template <class T>
__device__ void add_fraction(T* cell, double amount) {
  if constexpr (native_integer<T> && std::is_signed_v<T>) {
    // A compare-and-swap loop would take minutes on a cell that all threads want. So add too much,
    // and take 1 back unless truncation rounds this sum the same way.
    const T sign = amount < 0 ? -1 : 1;
    const T before = atomic_add(cell, static_cast<T>(static_cast<std::int64_t>(amount) + sign));
    if ((static_cast<double>(before) + amount < 0) == (amount < 0)) atomic_sub(cell, sign);
  } else {
    atomic_change(cell, [amount](T before) { return static_cast<double>(before) + amount; });
  }
}

template <class T, int Axes>
struct array_sink {
  using cell_type = widened<T>;
  static constexpr bool sums_runs = true;
  strided_layout<T, Axes> out;
  std::size_t slots;
  index_guard guard;

  template <class Amount, class Index>
  __device__ GPUKIT_INLINE bool locate(const addition<Amount, Index>& x, std::size_t& slot,
                                       cell_type& amount) const {
    slot = static_cast<std::size_t>(x.index);
    if (!guard.admits(x.index)) return false;
    if constexpr (truncates_sum<T, Amount>) {
      // A sum that cannot be negative drops a positive amount's fraction, whatever the cell holds.
      const bool drops_fraction = std::is_unsigned_v<T> && x.amount > 0;
      if (std::is_same_v<T, bool> || !(is_whole(x.amount) || drops_fraction)) {
        add_fraction(out.address(slot), x.amount);
        return false;
      }
      amount = x.amount < 0 ? static_cast<T>(static_cast<std::int64_t>(x.amount))
                            : static_cast<T>(static_cast<std::uint64_t>(x.amount));
    } else {
      amount = x.amount;
    }
    return true;
  }

  __device__ void add(std::size_t slot, const cell_type& amount) const {
    if constexpr (float16<T>) {
      atomic_change(out.address(slot), [amount](T before) { return before + amount; });
    } else {
      add_atomically(out.address(slot), amount);
    }
  }
};

}  // namespace detail

/// Does `out[indices[i]] += values[i]` for every i, in no fixed order. `values` may be one scalar,
/// and a matrix or tensor `out` is indexed row after row.
///
/// It always waits. Throws argument_error if `values` and `indices` differ in size. If an index is
/// out of range, it skips that one, adds the rest and throws kernel_fault; the process can go on.
/// ```cpp
/// gk::device_vector<float> values{1, 2, 3}, totals(2);
/// gk::device_vector<int> indices{0, 1, 0};
/// gk::scatter_add(values, indices, totals);  // {4, 2}
/// ```
template <class Values, detail::array Indices, detail::array Out>
void scatter_add(const Values& values, const Indices& indices, Out&& out,
                 source_location caller = source_location::current()) {
  GPUKIT_TRACE("scatter_add");
  using element = detail::value_of<Out>;
  using index = detail::value_of<Indices>;
  static_assert(detail::valid_output<Out>());
  static_assert(detail::valid_indices<index>());
  static_assert(detail::fits_an_atomic<element> || detail::complex_number<element>,
                "gpukit: scatter_add needs complex elements, or ones of 1, 2, 4 or 8 bytes that "
                "are aligned to their size");
  const auto addends = detail::node_of(values);
  using amount = detail::amount_of<element, typename decltype(addends)::value_type>;
  const auto node = detail::make_map<detail::addition<amount, index>>(
      detail::make_addition<amount, index>{}, addends, detail::node_of(indices));
  const std::size_t size = node.dims(caller).size();
  if (size == 0) return;
  constexpr int axes = detail::strided_array<Out> ? detail::rank_of<Out>() : 1;
  const detail::region target = detail::region_of(out, caller);
  detail::run_scatter(
      node, size,
      {{target, detail::access::update, detail::visiting::once},
       detail::index_report("scatter_add", target.size())},
      [&](const detail::region* places) {
        return detail::array_sink<element, axes>{
            detail::strided_layout<element, axes>::of(places[0]), target.size(),
            detail::index_guard::of(places[1])};
      },
      caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
