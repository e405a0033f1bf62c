/// \file
/// The first step of a call: a list of what it reads and writes, with no types in it.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_span.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

enum class access : std::uint8_t { read, write, update };

/// When a kernel touches each element of an operand.
enum class visiting : std::uint8_t {
  in_step,       ///< Element i only to make element i, so an input and an output may be the same.
  once,          ///< Each element once, in order, but any output may be written meanwhile.
  indirect,      ///< As at_random, but the statement's flat kernel reads it without its strides.
  at_random,     ///< Any element, at any time.
  after_inputs,  ///< An output that is written only after every input has been read.
  unknown,       ///< By the user's kernel, which must see its arguments overlap as they really do.
};

/// Whether the code that takes an operand accepts its layout. It must accept a contiguous one.
using layout_test = bool (*)(const region&);

inline bool is_packed(const region& r) { return r.contiguous(); }

enum class operand_kind : std::uint8_t {
  stored,
  computed,   ///< It exists once `produce` has run. Until then its region starts at null.
  positions,  ///< No elements: its offsets are indices, which slices and permutations change.
  row_fold,   ///< A fused reduction's results. Like positions, its offsets are their indices.
  report,     ///< Where a kernel reports an index that is not below the region's size.
};

struct operand {
  region memory;
  access use = access::read;
  visiting order = visiting::in_step;
  operand_kind kind = operand_kind::stored;
  layout_test suits = nullptr;
  bool may_stay_on_host = false;      ///< MPI, unlike a kernel, can use ordinary host memory.
  std::size_t alignment = 1;          ///< Of an argument of the user's kernel.
  const char* checked_for = nullptr;  ///< The function that a report names.
  std::size_t computed_size = 0;      ///< The elements that `produce` writes, or a row_fold's rows.
  std::size_t row_length = 0;  ///< Of a row_fold's input, or 0 if it is not along the last axes.
  bool is_in_fold = false;  ///< It follows the indices of a row_fold's input, not the statement's.
  bool is_read_by_rows = false;  ///< A kernel that fuses rows may keep it in shared memory.

  /// `produce` works an expression out. With `consume`, it also packs and unpacks a view whose
  /// layout does not suit. Two row_folds with the same `array` are copies of one reduction.
  const void* array = nullptr;
  void (*produce)(const void* array, const region& packed, source_location, waiting) = nullptr;
  void (*consume)(const void* array, const region& packed, source_location) = nullptr;

  [[nodiscard]] bool is_read() const { return use != access::write; }
  [[nodiscard]] bool is_written() const { return use != access::read; }
  [[nodiscard]] bool has_elements() const {
    return kind == operand_kind::stored && !memory.empty();
  }
  [[nodiscard]] bool follows_indices() const { return order <= visiting::once; }

  /// Whether, with the layout `r`, the statement's flat kernel can read it.
  [[nodiscard]] bool is_flat_at(const region& r) const {
    if (order > visiting::indirect) return true;
    return r.contiguous() && (kind != operand_kind::positions || r.data == nullptr);
  }
};

/// Says that a kernel can take its `size` indices in chunks that start at multiples of `granule`.
struct chunking {
  std::size_t size = 0;
  std::size_t granule = 1;
  /// If it has axes, the granule is instead such that each chunk is a box of this shape: one index
  /// along the first axes, a range along the next, and all of the rest.
  shape whole{};
};

struct statement {
  source_location caller;
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser list may leave it out
  plain_vector<operand> operands{};
  waiting mode = waiting::as_needed;
  bool runs_user_code = false;  ///< A fault must then be thrown by this call, so it waits.
  chunking chunks{};

  // These are out of line, since every type of statement calls them.
  [[gnu::noinline]] static statement with_room(std::size_t operand_count, source_location caller) {
    statement work{caller};
    work.operands.reserve(operand_count);
    return work;
  }

  /// Makes the operands from `first` on no more orderly than `order`, in the sequence of
  /// `visiting`.
  [[gnu::noinline]] void weaken_from(std::size_t first, visiting order) {
    for (std::size_t i = first; i < operands.size(); ++i)
      operands[i].order = larger(operands[i].order, order);
  }

  /// Repeats the operands from `first` on, which have the shape `own`. A scalar needs no repeating.
  [[gnu::noinline]] void broadcast_from(std::size_t first, const shape& own, const shape& whole) {
    if (own.rank != 0 && whole.rank != 0 && own != whole)
      reindex_from(first, broadcasting(own, whole));
  }

  void add(const operand& each) { operands.push_back(each); }
  [[gnu::noinline]] void add(const region& memory, access use = access::read) {
    add(operand{memory, use});
  }

  /// Applies `how` to the operands from `first` on that follow the statement's indices.
  [[gnu::noinline]] void reindex_from(std::size_t first, const reindexing& how) {
    for (std::size_t i = first; i < operands.size(); ++i) {
      operand& each = operands[i];
      if (each.follows_indices() && !each.is_in_fold) each.memory = how.of(each.memory);
    }
  }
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
    whole.kind = operand_kind::computed;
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
