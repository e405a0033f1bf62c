/// \file
/// Reading and writing an array's elements from the host.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/transfer.hpp>

#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// The members by which the host reads any container or view, and writes through a view. `T` is
/// `const` unless a `const Array` can write. An index out of range throws argument_error.
template <class Array, class T, int Rank>
class host_access {
 public:
  using value_type = std::remove_cv_t<T>;  ///< The element type, without `const`.

  /// Waits for the current stream, and copies element `i` of a vector to the host.
  [[nodiscard]] value_type get(any_size i,
                               source_location caller = source_location::current()) const
    requires(Rank == 1)
  {
    return detail::read_element<value_type>(whole().at({i}, caller), caller);
  }

  /// Waits for the current stream, and copies element (`i`, `j`) of a matrix to the host.
  [[nodiscard]] value_type get(any_size i, any_size j,
                               source_location caller = source_location::current()) const
    requires(Rank == 2)
  {
    return detail::read_element<value_type>(whole().at({i, j}, caller), caller);
  }

  /// Copies `value` to element `i` of a vector.
  void set(any_size i, const value_type& value,
           source_location caller = source_location::current()) const
    requires(Rank == 1 && !std::is_const_v<T>)
  {
    detail::write_element(whole().at({i}, caller), value, caller);
  }

  /// Copies `value` to element (`i`, `j`) of a matrix.
  void set(any_size i, any_size j, const value_type& value,
           source_location caller = source_location::current()) const
    requires(Rank == 2 && !std::is_const_v<T>)
  {
    detail::write_element(whole().at({i, j}, caller), value, caller);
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
