/// \file
/// Warns a CUDA build of a callable or kernel argument that owns memory.
///
/// The CPU back end refuses these. With nvcc one works if the kernel leaves that memory alone, so
/// it gets a warning, and one that `-Werror` does not make an error.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/type_name.hpp>

#include <string_view>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

#if defined(__NVCC__) && defined(__CUDACC__)

/// For the host compiler, nvcc replaces a GPUKIT_FN lambda with a wrapper that always has a
/// destructor. So a destructor proves nothing about a type that holds such a lambda.
template <class T>
inline constexpr bool owns_memory =
    !std::is_trivially_destructible_v<T> &&
    type_name<T>().find("__nv_hdl_wrapper_t") == std::string_view::npos;

/// nvcc's wrapper for a lambda, whose last template arguments are the types of the captures.
template <template <bool, bool, bool, class, class, class...> class Wrapper, bool IsMutable,
          bool IsConvertible, bool NeverThrows, class Tag, class Signature, class... Captures>
inline constexpr bool
    owns_memory<Wrapper<IsMutable, IsConvertible, NeverThrows, Tag, Signature, Captures...>> =
        (owns_memory<Captures> || ...);

template <class F>
[[deprecated(
    "gpukit: the device cannot use a captured container; copy a std::vector to a "
    "device_vector x, take auto v = x.view(), and capture only v")]]
void callable_owns_memory() {}

template <class T>
[[deprecated(
    "gpukit: a kernel cannot use the containers in a struct; keep the data in "
    "device_vectors, and pass a struct of their views")]]
void argument_owns_memory() {}

// Only the host compiler gives the warning, since nvcc's own would obey its -Werror.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1215, 1444
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wdeprecated-declarations"

template <class F>
void warn_of_owning_callable() {
  if constexpr (owns_memory<F>) callable_owns_memory<F>();
}

template <class T>
void warn_of_owning_argument() {
  if constexpr (owns_memory<T>) argument_owns_memory<T>();
}

#pragma GCC diagnostic pop
#pragma nv_diagnostic pop

#else

template <class F>
void warn_of_owning_callable() {}

template <class T>
void warn_of_owning_argument() {}

#endif

}  // namespace gpukit::inline GPUKIT_ABI::detail
