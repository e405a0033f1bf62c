/// \file
/// The first step of a call: a list of what it reads and writes, with no types in it.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_span.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

enum class access : std::uint8_t { read, write, update };

/// When a kernel touches each element of an operand.
enum class visiting : std::uint8_t {
  in_step,       ///< Element i only to make element i, so an input and an output may be the same.
  once,          ///< Each element once, in order, but any output may be written meanwhile.
  at_random,     ///< Any element, at any time.
  after_inputs,  ///< An output that is written only after every input has been read.
  unknown,       ///< By the user's kernel, which must see its arguments overlap as they really do.
};

/// Whether the code that takes an operand can cope with its layout. All can with a new array's.
using layout_test = bool (*)(const region&);

inline bool is_packed(const region& r) { return r.contiguous(); }

struct operand {
  region memory;
  access use = access::read;
  visiting order = visiting::in_step;
  layout_test suits = nullptr;
  bool may_stay_on_host = false;  ///< MPI, unlike a kernel, can use ordinary host memory.
  std::size_t alignment = 1;      ///< Of an argument of the user's kernel.
  /// The function to name if an index into `memory` is out of range. Such an operand has no
  /// elements: it is given a place for the kernel's report.
  const char* checked_for = nullptr;

  /// An expression has `computed_size` elements, which exist only once `produce` has written them.
  /// `produce` and `consume` also pack and unpack a view whose layout does not suit.
  std::size_t computed_size = 0;
  const void* array = nullptr;
  void (*produce)(const void* array, const region& packed, source_location, waiting) = nullptr;
  void (*consume)(const void* array, const region& packed, source_location) = nullptr;

  [[nodiscard]] bool is_read() const { return use != access::write; }
  [[nodiscard]] bool is_written() const { return use != access::read; }
  [[nodiscard]] bool is_stored() const { return computed_size == 0 && checked_for == nullptr; }
};

/// Says that a kernel can take its `size` indices in chunks that start at multiples of `granule`.
struct chunking {
  std::size_t size = 0;
  std::size_t granule = 1;
};

struct statement {
  source_location caller;
  std::vector<operand> operands{};
  waiting mode = waiting::as_needed;
  bool runs_user_code = false;  ///< A fault must then be thrown by this call, so it waits.
  chunking chunks{};
  shape transposed = matrix_shape(0, 0);  ///< Of a matrix that is read down its columns.
};

template <class T>
device_span<T> span_of(const region& packed) {
  return {packed.tag, packed.data_as<T>(), packed.size()};
}

/// The operand for code that takes all of `array` at once, such as a vendor's library. An
/// expression is evaluated first.
template <auto Suits = nullptr, array Array>
operand whole_operand(const Array& array, access use, source_location caller) {
  using element = value_of<Array>;
  operand whole{.memory = {}, .use = use, .order = visiting::at_random, .suits = Suits};
  whole.array = __builtin_addressof(array);
  if constexpr (lazy_array<Array>) {
    whole.memory = fresh_region<element>(shape_of(array, caller));
    whole.computed_size = whole.memory.size();
  } else {
    whole.memory = region_of(array, caller);
  }
  if constexpr (lazy_array<Array> ||
                (strided_array<Array> && !std::is_null_pointer_v<decltype(Suits)>)) {
    whole.produce = [](const void* from, const region& packed, source_location at, waiting mode) {
      const auto to = span_of<element>(packed);
      copy_array(*static_cast<const Array*>(from), to, at, mode);
    };
    if constexpr (requires { requires !std::is_const_v<element_of<const Array>>; }) {
      whole.consume = [](const void* to, const region& packed, source_location at) {
        gpukit::copy(span_of<element>(packed), *static_cast<const Array*>(to), at);
      };
    }
  }
  return whole;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
