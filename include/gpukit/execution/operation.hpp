/// \file
/// The third step of a call: moving its operands as the plan says, around the kernels that the call
/// queues. In chunks, one is uploaded and another downloaded while a kernel runs on a third.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/execution/index_check.hpp>
#include <gpukit/execution/plan.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/transfer.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Readies resolved memory that a kernel on `on` will use where it is.
inline void use_in_place(const region& r, const queue& on, source_location caller) {
  if (r.data == nullptr || r.is(memory_kind::host) || r.empty()) return;
  note_use(r.data);
  if (r.is(memory_kind::managed) && on.recorder == nullptr &&
      has_concurrent_managed_access(on.device, caller)) {
    const counted_copy counted(0, caller);
    backend::prefetch(r.lowest(), r.footprint(), on.device, on.stream);
  }
}

/// Make one from a statement, queue kernels on the regions that it gives, and call finish().
class operation : immovable {
 public:
  [[gnu::noinline]] explicit operation(source_location caller)
      : work_{caller}, queue_(current_queue(caller)) {}

  explicit operation(statement&& work) : operation(work.caller) { start(std::move(work)); }

  [[gnu::noinline]] ~operation() = default;

  [[nodiscard]] source_location caller() const { return work_.caller; }
  [[nodiscard]] const queue& on() const { return queue_; }

  [[nodiscard]] const plain_vector<operand>& operands() const { return work_.operands; }

  /// Where the kernel finds each operand, in the statement's order.
  [[nodiscard]] const region* regions() const { return regions_.data(); }
  const region& operator[](std::size_t i) const { return regions_[i]; }

  /// Whether the first `count` operands can be read without their strides.
  [[nodiscard]] bool is_flat(std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (!work_.operands[i].is_flat_at(regions_[i])) return false;
    }
    return true;
  }

  /// Refuses what `work` cannot use, and plans it. The regions then have their final layouts, but
  /// nothing has been allocated or moved.
  [[gnu::noinline]] void prepare(statement&& work) {
    work_ = std::move(work);
    if (queue_.recorder != nullptr) work_.chunks = {};
    bool may_stream = false;
    for (operand& each : work_.operands) {
      if (each.has_elements()) resolve_and_check(each);
      may_stream |= work_.chunks.size != 0 && each.memory.is(memory_kind::host);
    }
    plan_ = make_plan(work_, may_stream ? pool_of(queue_.device, caller()).headroom() : 0);
    regions_.reserve(work_.operands.size());
    for (std::size_t i = 0; i < work_.operands.size(); ++i) {
      regions_.push_back(work_.operands[i].memory);
      if (plan_.placements[i].way == route::in_place) continue;
      regions_[i] = placed_region(work_.operands[i], plan_.placements[i], {});
    }
  }

  /// Prepares `work`, and brings all but its streamed operands to where the kernel needs them.
  [[gnu::noinline]] void start(statement&& work) {
    prepare(std::move(work));
    first_buffer_ = temporaries_.size();
    for (const std::size_t bytes : plan_.buffer_bytes) scratch(bytes);
    for (std::size_t i = 0; i < regions_.size(); ++i) place(i);
    if (plan_.chunk_size != 0) save_on_host();
    move_whole(true);
  }

  /// Calls `enqueue(first, end)` for each chunk of the statement's `size` indices, until it returns
  /// false. regions() are then placed so that those indices fall in their buffers. If it throws
  /// after the first chunk, a host output may be partly written.
  template <class Enqueue>
  void for_each_chunk(std::size_t size, Enqueue enqueue) {
    std::size_t first = 0;
    for (std::size_t chunk = 0; chunk == 0 || first < size; ++chunk) {
      const std::size_t end = plan_.chunk_size == 0 ? size : begin_chunk(chunk);
      if (!enqueue(first, end)) return;
      if (plan_.chunk_size != 0) end_chunk(chunk, end == size);
      first = end;
    }
  }

  /// Device memory, until the operation ends.
  [[gnu::noinline]] const allocation& scratch(std::size_t bytes) {
    return temporaries_.emplace_back(allocation::temporary(bytes, caller()));
  }

  /// Scratch with the shape and orientation of `model`.
  region room_for(const region& model) {
    const allocation& room =
        scratch(checked_product(model.size(), model.element_bytes, "bytes", caller()));
    return packed_at(model, room.data(), room.tag());
  }

  /// Waits if the plan says so, writes the outputs back, and throws for an index out of range.
  [[gnu::noinline]] void finish() {
    end_call(queue_, plan_.must_wait, work_.mode, caller());
    if (!checks_.retained.empty()) backend::wait(queue_.stream, caller());
    move_whole(false);
    for (retained_resource* check : checks_.retained) check->verify(caller());
  }

 private:
  /// Finds out where an operand is, and refuses one that the call cannot use. Pinned memory stays
  /// in place unless the kernel may touch an element many times, when it is copied as a host range
  /// is.
  void resolve_and_check(operand& each) const {
    if (each.is_written()) require_distinct_elements(each.memory, caller());
    region& r = each.memory;
    if (!r.is(memory_kind::device)) r = resolved(r, caller());
    if (each.order == visiting::unknown) {
      r.page_locked = false;
    } else if (r.page_locked || r.is(memory_kind::pinned)) {
      r.page_locked = each.order == visiting::indirect || each.order == visiting::at_random;
      r.tag.kind = r.page_locked ? memory_kind::host : memory_kind::pinned;
    }
    require_usable(r, each.is_written(), work_.mode, caller());
    require_on_device(r.tag, queue_.device, caller());
  }

  [[nodiscard]] region buffer_of(const placement& place) const {
    const allocation& buffer = temporaries_[first_buffer_ + place.buffer];
    return make_region(static_cast<char*>(buffer.data()), vector_shape(0), buffer.tag());
  }

  void place(std::size_t i) {
    const operand& each = work_.operands[i];
    const placement& where = plan_.placements[i];
    if (each.kind == operand_kind::report) {
      regions_[i].data = new_report(each);
    } else if (where.way == route::in_place) {
      if (each.has_elements()) use_in_place(each.memory, queue_, caller());
    } else {
      regions_[i] = placed_region(each, where, buffer_of(where));
    }
    if (where.way == route::mirrored && !each.is_read()) {
      // Zeros go first: where an output overlaps an input, the kernel must see the input.
      backend::set_bytes(regions_[i].lowest(), 0, each.memory.footprint(), queue_.stream, caller());
    }
  }

  [[gnu::cold]] char* new_report(const operand& check) {
    recording& owner = queue_.recorder != nullptr ? *queue_.recorder : checks_;
    owner.must_verify = true;
    return owner.retain<index_check>(check.checked_for, check.memory.size(), caller()).report();
  }

  /// Replaces the inputs that the plan names by copies on the host.
  [[gnu::cold]] void save_on_host() {
    const auto bytes_of = [&](std::size_t i) {
      const region& r = work_.operands[i].memory;
      return plan_.placements[i].saved_on_host ? r.distinct_size() * r.element_bytes : 0;
    };
    std::size_t total = 0;
    for (std::size_t i = 0; i < regions_.size(); ++i) total += bytes_of(i);
    saved_ = plain_vector<char>(total);
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      if (bytes_of(i) == 0) continue;
      const region r = work_.operands[i].memory;
      total -= bytes_of(i);
      work_.operands[i].memory = packed_at(r, saved_.data() + total, r.tag);
      copy_on_host(r, work_.operands[i].memory);
    }
  }

  /// Fills or empties the buffers of the operands that are not streamed.
  [[gnu::noinline]] void move_whole(bool to_device) const {
    if (plan_.buffer_bytes.empty()) return;
    plain_vector<host_transfer> together;
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const operand& each = work_.operands[i];
      const route way = plan_.placements[i].way;
      if (way == route::in_place || way == route::streamed) continue;
      if (!(to_device ? each.is_read() : each.is_written())) continue;
      const region& own = each.memory;
      if (each.kind == operand_kind::computed) {
        const region start = buffer_of(plan_.placements[i]);
        const region room = own.moved_to(start.address(), start.tag);
        each.produce(each.array, room.by_rows(vector_shape(each.computed_size)), caller(),
                     work_.mode);
      } else if (way == route::converted && to_device && each.produce != nullptr) {
        each.produce(each.array, regions_[i], caller(), work_.mode);
      } else if (way == route::converted && !to_device && each.consume != nullptr) {
        each.consume(each.array, regions_[i], caller());
      } else if (own.contiguous() && own.is_pageable() && queue_.recorder == nullptr) {
        add_transfer(together, {own.data, regions_[i].data, own.bytes(), to_device});
      } else {
        copy_resolved(to_device ? own : regions_[i], to_device ? regions_[i] : own, caller(),
                      work_.mode);
      }
    }
    run_transfers(together, queue_, transfer_order::after_queue, caller());
  }

  [[nodiscard]] char* chunk_buffer(std::size_t i, std::size_t chunk) const {
    const placement& where = plan_.placements[i];
    return buffer_of(where).data + where.offset + chunk % 2 * plan_.chunk_bytes;
  }

  /// Points the streamed regions at a chunk's buffers, and gives the index at which it ends.
  [[gnu::cold]] std::size_t begin_chunk(std::size_t chunk) {
    if (chunk == 0) exchange(0, transfer_order::after_queue);
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      if (plan_.placements[i].way != route::streamed) continue;
      region& r = regions_[i];
      const auto buffer = reinterpret_cast<std::uintptr_t>(chunk_buffer(i, chunk));
      r = r.moved_to(buffer - plan_.start_of(chunk) * r.element_bytes, r.tag);
    }
    return plan_.start_of(chunk + 1);
  }

  [[gnu::cold]] void end_chunk(std::size_t chunk, bool is_last) {
    exchange(chunk + 1, transfer_order::beside_queue);
    backend::wait(queue_.stream, caller());
    if (is_last) exchange(chunk + 2, transfer_order::beside_queue);
  }

  /// Uploads chunk `next`, and downloads the one that last used its buffers.
  [[gnu::cold]] void exchange(std::size_t next, transfer_order order) const {
    plain_vector<host_transfer> transfers;
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const region& host = work_.operands[i].memory;
      const bool is_input = work_.operands[i].is_read();
      if (plan_.placements[i].way != route::streamed || (!is_input && next < 2)) continue;
      const std::size_t chunk = is_input ? next : next - 2;
      const std::size_t first = plan_.start_of(chunk);
      if (first >= host.size()) continue;
      const std::size_t count = plan_.start_of(chunk + 1) - first;
      const std::size_t bytes = host.element_bytes;
      if (host.contiguous()) {
        add_transfer(transfers,
                     {host.data + first * bytes, chunk_buffer(i, next), count * bytes, is_input});
        continue;
      }
      plain_vector<char> packed(count * bytes);
      const region flat = host.moved_to(reinterpret_cast<std::uintptr_t>(packed.data()), host.tag);
      const cursor start(flat.by_rows(vector_shape(count)));
      const plain_vector<host_transfer> alone = {
          {packed.data(), chunk_buffer(i, next), packed.size(), is_input}};
      if (is_input) copy_elements(cursor(host, first), start, count, bytes);
      run_transfers(alone, queue_, order, caller());
      if (!is_input) copy_elements(start, cursor(host, first), count, bytes);
    }
    run_transfers(transfers, queue_, order, caller());
  }

  statement work_;
  queue queue_;
  plan plan_;
  plain_vector<region> regions_;
  std::vector<allocation> temporaries_;
  std::size_t first_buffer_ = 0;  ///< Where the plan's buffers start among the temporaries.
  plain_vector<char> saved_;
  recording checks_;  ///< Owns the index checks, unless a graph does.
};

/// Room for `size` elements, until the call ends.
template <class T>
device_span<T> scratch_span(operation& call, std::size_t size) {
  return span_of<T>(call.room_for(fresh_region<T>(vector_shape(size))));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
