/// \file
/// Checks each argument of launch() against its parameter, and converts it.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/owning.hpp>
#include <gpukit/launch/direction.hpp>
#include <gpukit/launch/parameter.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A launch, while its arguments are checked. It gains an operand for each, empty unless an array.
struct launch_context : statement {
  int device;

  /// The position of the argument being checked, counted from 1.
  [[nodiscard]] std::size_t position() const { return operands.size(); }
};

template <class A>
concept directed_argument = requires {
  plain<A>::way;
  plain<A>::memory;
};

template <class A>
inline constexpr bool is_unchecked = false;
template <class T>
inline constexpr bool is_unchecked<unchecked_pointer<T>> = true;

template <class A>
concept array_argument = array<A> || directed_argument<A>;

template <class Parameter, class Argument>
void check_value([[maybe_unused]] const Argument& value,
                 [[maybe_unused]] const launch_context& context) {
  static_assert(!array_argument<Argument> ||
                    (std::is_same_v<Parameter, Argument> && std::is_trivially_copyable_v<Argument>),
                "gpukit: a kernel takes an array as a pointer, device_span, strided_span, "
                "matrix_view or tensor_view, not as a container or a single value");
  static_assert(array_argument<Argument> || std::is_convertible_v<const Argument&, Parameter>,
                "gpukit: an argument does not convert to its kernel parameter");
  static_assert(valid_element<std::conditional_t<std_complex<Parameter>, Parameter, int>>());
  static_assert(
      GPUKIT_CUDA != 0 || std::is_trivially_destructible_v<Parameter>,
      "gpukit: a kernel's argument goes to the device as bytes, so it cannot own memory; "
      "for a struct of vectors, keep the data in device_vectors and pass a struct of their views");
  warn_of_owning_argument<Parameter>();
  if constexpr (std::is_integral_v<Parameter> &&
                (integer<Argument> || std::is_floating_point_v<Argument>)) {
    if (fits<Parameter>(value)) return;
    using limits = std::numeric_limits<Parameter>;
    using printable =
        std::conditional_t<std::is_floating_point_v<Argument>, double, decltype(+value)>;
    refuse(context.caller,
           {"argument ", context.position(), " is ", static_cast<printable>(value),
            ", which does not fit the kernel's parameter of type ", type_name<Parameter>(),
            ": a whole number from ", limits::min(), " to ", limits::max()});
  }
}

inline void check_pointer(const volatile void* pointer, const launch_context& context) {
  const auto* const address = static_cast<const char*>(const_cast<const void*>(pointer));
  if (address == nullptr) return;
  memory_tag found = backend::classify(address, context.caller);
  // A pointer may be one past the end of its allocation.
  if (found.kind == memory_kind::host) found = backend::classify(address - 1, context.caller);
  if (found.kind == memory_kind::host) {
    refuse(context.caller,
           {"argument ", context.position(), " is a host pointer, ", address_text(address),
            (", which the device cannot reach; pass the container, or in(p, n), out(p, n) or "
             "inout(p, n) to have it copied")});
  }
  require_on_device(found, context.device, context.caller);
}

template <class Parameter, class T, access Way, int Rank>
void check_array(const directed<T, Way, Rank>& argument, launch_context& context) {
  using traits = array_parameter<Parameter>;
  using wanted = typename traits::element;
  static_assert(std::is_void_v<wanted> ||
                valid_element<std::conditional_t<std::is_void_v<wanted>, int, wanted>>());
  static_assert(std::is_void_v<wanted> || std::is_same_v<unqualified<wanted>, device_element<T>>,
                "gpukit: an array's element type differs from that of its kernel parameter");
  static_assert(Rank >= traits::least_rank,
                "gpukit: a matrix_view parameter needs a matrix; see a vector as one with "
                "as_matrix(x, rows, cols)");
  if constexpr (Rank >= traits::least_rank && requires { traits::rank; }) {
    static_assert(same_rank<Rank, traits::rank>());
  }
  static_assert(Way != access::write || !std::is_const_v<wanted>,
                "gpukit: out(x) is bound to a const parameter, so the kernel cannot write it");
  region slot = argument.memory;
  if constexpr (Rank == 2 && std::is_array_v<std::remove_pointer_t<Parameter>>) {
    constexpr std::size_t cols = elements_in<std::remove_pointer_t<Parameter>>;
    if (slot.dims.cols() != cols) {
      refuse(context.caller, {"argument ", context.position(), " has ", slot.dims.cols(),
                              " columns, but its parameter points to rows of ", cols});
    }
  }
  if (!traits::can_describe(slot)) {
    refuse(context.caller, {"argument ", context.position(),
                            " is a view with gaps, which its parameter cannot describe; make that "
                            "a strided_span or a matrix_view, or a tensor_view for any strides"});
  }
  if (slot.empty() && slot.is(memory_kind::host)) slot.data = nullptr;
  context.operands.back() = {
      .memory = slot, .use = Way, .order = visiting::unknown, .alignment = alignof(T)};
}

/// Refuses what does not fit `Parameter`, and describes an array.
template <class Parameter, class Argument>
void check_argument(Argument& argument, launch_context& context) {
  static_assert(!std::is_reference_v<Parameter>,
                "gpukit: a kernel cannot take a reference; take a pointer, and pass inout(x)");
  context.operands.push_back({});
  if constexpr (!takes_array<Parameter>) {
    check_value<Parameter>(argument, context);
  } else if constexpr (directed_argument<Argument>) {
    check_array<Parameter>(argument, context);
  } else if constexpr (array<Argument>) {
    constexpr bool writes = !std::is_const_v<typename array_parameter<Parameter>::element>;
    const auto read = direct<access::read>(argument);
    using element = typename decltype(read)::element;
    static_assert(!writes || !std::is_const_v<element>,
                  "gpukit: a const array is bound to a parameter that can write; make the "
                  "parameter const, or pass in(x)");
    constexpr access way = writes && !std::is_const_v<element> ? access::update : access::read;
    check_array<Parameter>(directed<element, way, read.rank>{read.memory}, context);
  } else if constexpr (!is_unchecked<plain<Argument>>) {
    static_assert(std::is_pointer_v<Parameter> && std::is_convertible_v<Argument&, Parameter>,
                  "gpukit: this parameter needs a container, a view, a host range or a pointer of "
                  "its type; for one host variable pass in(x), out(x) or inout(x)");
    check_pointer(static_cast<Parameter>(argument), context);
  }
}

/// The statement for launching a kernel with these `Parameters` on `device`.
template <class... Parameters, class... Arguments>
statement describe_launch(int device, source_location caller, waiting mode,
                          Arguments&... arguments) {
  launch_context context{{caller, {}, mode, true}, device};
  context.operands.reserve(sizeof...(Arguments));
  (check_argument<Parameters>(arguments, context), ...);
  return std::move(static_cast<statement&>(context));
}

/// What the kernel receives, once host arrays have been copied.
template <class Parameter, class Argument>
decltype(auto) bound_argument(Argument& argument, const region& slot) {
  if constexpr (takes_array<Parameter> && array_argument<Argument>) {
    return array_parameter<Parameter>::from(slot);
  } else if constexpr (is_unchecked<plain<Argument>>) {
    const Parameter address = argument.address;
    return address;
  } else if constexpr (std::is_same_v<plain<Argument>, Parameter>) {
    return static_cast<const Parameter&>(argument);
  } else {
    return static_cast<Parameter>(argument);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
