/// \file
/// Reading and writing an array's elements from the host.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/transfer.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// The element of `whole` at an index from the user, which has a number for each axis.
template <class Number>
region element_at(const region& whole, const Number* index, source_location caller) {
  const bool is_matrix = whole.dims.rank == 2;
  std::size_t checked[max_rank] = {};
  for (int axis = 0; axis < whole.dims.rank; ++axis) {
    const char* const of_matrix = axis == 0 ? "row" : "column";
    checked[axis] =
        checked_index(index[axis], whole.dims[axis], is_matrix ? of_matrix : "index", caller);
  }
  return whole.element(checked);
}

template <class Number, class T>
void write_element(const region& whole, const Number* index, const T& value,
                   source_location caller) {
  require_distinct_elements(whole, caller);
  detail::write_element(detail::element_at(whole, index, caller), value, caller);
}

}  // namespace detail

/// The members by which the host reads any container or view, and writes through a view. `T` is
/// `const` unless a `const Array` can write. An index out of range throws argument_error.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// x.set(0, 5);
/// float last = x.get(2);                 // 3
/// std::vector<float> all = x.to_host();  // {5, 2, 3}
/// ```
template <class Array, class T, int Rank>
class host_access {
 public:
  using value_type = detail::unqualified<T>;  ///< The element type, without `const`.

  /// Waits for the current stream, and copies element `i` of a vector to the host.
  [[nodiscard]] value_type get(any_size i,
                               source_location caller = source_location::current()) const
    requires(Rank == 1)
  {
    return detail::read_element<value_type>(detail::element_at(whole(), &i, caller), caller);
  }

  /// Waits for the current stream, and copies element (`i`, `j`) of a matrix to the host.
  [[nodiscard]] value_type get(any_size i, any_size j,
                               source_location caller = source_location::current()) const
    requires(Rank == 2)
  {
    const any_size index[] = {i, j};
    return detail::read_element<value_type>(detail::element_at(whole(), index, caller), caller);
  }

  /// Waits for the current stream, and copies the element at `{i, j, k}` to the host. The indices
  /// may also be a `std::array`, such as argmax gives.
  [[nodiscard]] value_type get(const detail::per_axis<Rank, false>& index,
                               source_location caller = source_location::current()) const {
    return detail::read_element<value_type>(detail::element_at(whole(), index.values, caller),
                                            caller);
  }

  /// Copies `value` to element `i` of a vector.
  void set(any_size i, const value_type& value,
           source_location caller = source_location::current()) const
    requires(Rank == 1 && !std::is_const_v<T>)
  {
    detail::write_element(whole(), &i, value, caller);
  }

  /// Copies `value` to element (`i`, `j`) of a matrix.
  void set(any_size i, any_size j, const value_type& value,
           source_location caller = source_location::current()) const
    requires(Rank == 2 && !std::is_const_v<T>)
  {
    const any_size index[] = {i, j};
    detail::write_element(whole(), index, value, caller);
  }

  /// Copies `value` to the element at `{i, j, k}`.
  void set(const detail::per_axis<Rank, false>& index, const value_type& value,
           source_location caller = source_location::current()) const
    requires(!std::is_const_v<T>)
  {
    detail::write_element(whole(), index.values, value, caller);
  }

  /// Waits for the current stream, and copies the elements to the host, row after row.
  [[nodiscard]] std::vector<value_type> to_host(
      source_location caller = source_location::current()) const {
    return detail::download<value_type>(whole(), caller);
  }

 private:
  friend Array;
  host_access() = default;

  [[nodiscard]] detail::region whole() const {
    return static_cast<const Array&>(*this).memory_region();
  }
};

}  // namespace gpukit::inline GPUKIT_ABI
