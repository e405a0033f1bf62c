/// \file
/// The second step of a call: deciding where the kernel will find each operand. It touches no
/// device and no element.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/overlap.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The bytes of all host operands in one chunk. Device memory holds two chunks.
inline constexpr std::size_t max_chunk_bytes = std::size_t{96} << 20;

enum class route : std::uint8_t {
  in_place,
  copied,     ///< To a buffer without gaps: it is on the host, or an output would overwrite it.
  mirrored,   ///< To a buffer that is laid out as the host's memory is, gaps and overlaps too.
  converted,  ///< To a buffer, row after row, since it is an expression or fails `suits`.
  streamed,   ///< Through two buffers in turn, a chunk at a time.
};

struct placement {
  route way = route::in_place;
  std::size_t buffer = 0;
  std::size_t offset = 0;      ///< In bytes, from the start of the buffer.
  bool saved_on_host = false;  ///< Copied first, since a streamed output would overwrite it.
};

struct plan {
  plain_vector<placement> placements;  ///< One for each operand.
  plain_vector<std::size_t> buffer_bytes;
  std::size_t chunk_size = 0;   ///< In indices, or 0 if nothing is streamed.
  std::size_t period = 0;       ///< No chunk crosses a multiple of this many indices.
  std::size_t chunk_bytes = 0;  ///< How far the odd chunks' buffers lie past the even chunks'.
  bool must_wait = false;

  /// The first index of a chunk, which for one past the last is the number of indices.
  [[nodiscard]] std::size_t start_of(std::size_t chunk) const {
    const std::size_t in_period = divide_up(period, chunk_size);
    return chunk / in_period * period + chunk % in_period * chunk_size;
  }

  placement add_buffer(route way, std::size_t bytes) {
    buffer_bytes.push_back(bytes);
    return {way, buffer_bytes.size() - 1};
  }
};

/// Whether writing `out` can change an element of `in` before it is read.
inline bool overwrites_unread(const operand& out, const operand& in) {
  if (!out.is_written() || in.is_written() || out.order >= visiting::after_inputs) return false;
  const bool in_step = in.order == visiting::in_step && out.order == visiting::in_step;
  return !(in_step && same_elements(in.memory, out.memory)) && may_overlap(in.memory, out.memory);
}

/// The route that an operand needs, whatever the others are. The host packs a streamed operand that
/// has gaps an element at a time, so one is streamed only if it is larger than `room`.
inline route own_route(const operand& each, bool may_stream, std::size_t room) {
  const region& r = each.memory;
  if (each.kind == operand_kind::computed) return route::converted;
  if (!each.has_elements()) return route::in_place;
  if (each.suits != nullptr && !each.suits(r)) return route::converted;
  if (!r.is(memory_kind::host) || each.may_stay_on_host) return route::in_place;
  if (each.order == visiting::unknown) return route::mirrored;
  const bool in_order = may_stream && each.follows_indices() && each.use != access::update;
  return in_order && (r.contiguous() || r.distinct_size() * r.element_bytes > room)
             ? route::streamed
             : route::copied;
}

/// Gives mirrored operand `first`, and those that overlap it even through others, one buffer.
[[gnu::cold]] inline void mirror(const plain_vector<operand>& operands, std::size_t first,
                                 plan& made) {
  std::uintptr_t begin = operands[first].memory.begin();
  std::uintptr_t end = operands[first].memory.end();
  std::size_t alignment = 1;
  const auto is_member = [&](std::size_t i) {
    const region& r = operands[i].memory;
    return made.placements[i].way == route::mirrored && r.begin() < end && begin < r.end();
  };
  for (std::size_t round = 0; round < operands.size(); ++round) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!is_member(i)) continue;
      if (i < first) return;  // An earlier call placed this group.
      begin = smaller(begin, operands[i].memory.begin());
      end = larger(end, operands[i].memory.end());
      alignment = larger(alignment, operands[i].alignment);
    }
  }
  const std::uintptr_t origin = begin / alignment * alignment;
  placement shared = made.add_buffer(route::mirrored, end - origin);
  for (std::size_t i = first; i < operands.size(); ++i) {
    shared.offset = operands[i].memory.address() - origin;
    if (is_member(i)) made.placements[i] = shared;
  }
}

/// Cuts the indices into even chunks, and lays the streamed operands out in one buffer. An array
/// that is read several times, as in `x * x`, is uploaded once.
[[gnu::cold]] inline void plan_chunks(const statement& work, std::size_t free_bytes, plan& made) {
  const plain_vector<operand>& operands = work.operands;
  const auto is_streamed = [&](std::size_t i) { return made.placements[i].way == route::streamed; };
  const auto first_duplicate = [&](std::size_t i) {
    std::size_t original = 0;
    while (original < i &&
           !(is_streamed(original) && operands[original].is_read() && operands[i].is_read() &&
             same_elements(operands[original].memory, operands[i].memory))) {
      ++original;
    }
    return original;
  };
  std::size_t index_bytes = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_streamed(i) && first_duplicate(i) == i) index_bytes += operands[i].memory.element_bytes;
  }
  for (const std::size_t bytes : made.buffer_bytes) free_bytes -= smaller(free_bytes, bytes);
  const std::size_t size = work.chunks.size;
  const std::size_t fit = smaller(max_chunk_bytes, free_bytes / 4) / index_bytes;
  std::size_t granule = work.chunks.granule;
  made.period = size;
  for (int axis = 0; axis < work.chunks.whole.rank && (axis == 0 || granule > fit); ++axis) {
    made.period = work.chunks.whole.size(axis);
    granule = work.chunks.whole.size(axis + 1);
  }
  const std::size_t chunks = divide_up(made.period, larger(fit, granule));
  made.chunk_size = smaller(made.period, round_up(divide_up(made.period, chunks), granule));

  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!is_streamed(i)) continue;
    placement& place = made.placements[i];
    const std::size_t original = first_duplicate(i);
    place.buffer = made.buffer_bytes.size();
    place.offset = original < i ? made.placements[original].offset : made.chunk_bytes;
    if (original == i) {
      made.chunk_bytes += round_up(made.chunk_size * operands[i].memory.element_bytes, 256);
    }
    for (std::size_t out = 0; out < operands.size() && made.chunk_size < size; ++out) {
      place.saved_on_host |= is_streamed(out) && overwrites_unread(operands[out], operands[i]);
    }
  }
  made.add_buffer(route::streamed, (made.chunk_size < size ? 2 : 1) * made.chunk_bytes);
}

/// The plan for `work`, whose regions are resolved, on a device with `free_bytes` to spare.
[[gnu::noinline]] inline plan make_plan(const statement& work, std::size_t free_bytes) {
  const plain_vector<operand>& operands = work.operands;
  plan made{plain_vector<placement>(operands.size()), {}};
  made.must_wait = work.runs_user_code;
  bool streams = false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    made.placements[i].way = own_route(operands[i], work.chunks.size != 0, free_bytes / 4);
    streams |= made.placements[i].way == route::streamed;
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const operand& each = operands[i];
    placement& place = made.placements[i];
    if (each.has_elements()) {
      made.must_wait |= !each.memory.is(memory_kind::device);
      for (std::size_t out = 0; out < operands.size() && place.way == route::in_place; ++out) {
        const bool is_direct = made.placements[out].way == route::in_place;
        if (is_direct && overwrites_unread(operands[out], each)) place.way = route::copied;
      }
    }
    if (place.way == route::mirrored) mirror(operands, i, made);
    if (place.way == route::copied || place.way == route::converted) {
      std::size_t size =
          place.way == route::copied ? each.memory.distinct_size() : each.memory.size();
      if (each.kind == operand_kind::computed) size = each.computed_size;
      place = made.add_buffer(
          place.way, checked_product(size, each.memory.element_bytes, "bytes", work.caller));
    }
  }
  if (streams) plan_chunks(work, free_bytes, made);
  return made;
}

/// Where `each` is once it has been moved to `buffer`, which is the one that `place` names.
[[gnu::noinline]] inline region placed_region(const operand& each, const placement& place,
                                              const region& buffer) {
  const region& r = each.memory;
  if (place.way == route::in_place) return r;
  if (place.way == route::copied) return packed_at(r, buffer.data, buffer.tag);
  if (each.kind == operand_kind::computed) {
    return r.moved_to(buffer.address() + r.address(), buffer.tag);
  }
  const region laid_out = place.way == route::mirrored ? r : r.by_rows(r.dims);
  return laid_out.moved_to(buffer.address() + place.offset, buffer.tag);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
