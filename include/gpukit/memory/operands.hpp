/// \file
/// The arrays of a kernel that works through its indices in order, and so can take host ranges a
/// chunk at a time: one chunk is uploaded and another downloaded while the kernel runs on a third.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/operation.hpp>
#include <gpukit/memory/pool.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/staging.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The bytes of all host operands in one chunk. Device memory holds two chunks.
inline constexpr std::size_t max_chunk_bytes = std::size_t{96} << 20;

/// Name every operand once, the output first. Then, for each chunk, name them again in the same
/// order to learn where that chunk is.
class operands : immovable {
 public:
  /// Unless `in_chunks`, host ranges are copied whole, and naming an operand once is enough.
  explicit operands(operation& call, bool in_chunks = true) : call_(&call), in_chunks_(in_chunks) {}

  [[nodiscard]] operation& call() const { return *call_; }

  region output(const region& target) {
    if (replaying_) return next_entry();
    const region r = call_->admit(target, reading::in_step);
    return can_stream(r) ? add_stream(r, false) : add_entry(call_->output(r));
  }

  region input(const region& source, reading order) {
    if (replaying_) return next_entry();
    const region r = call_->admit(source, order);
    if (order == reading::at_random || !can_stream(r)) return add_entry(call_->input(r, order));
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (streams_[i].is_input && same_elements(streams_[i].host, r)) return add_entry(r, i);
    }
    return add_stream(r, true);
  }

  /// Checks indices into an array of `size` elements, for the function `user`.
  index_guard guard(const char* user, std::size_t size) {
    return replaying_ ? guards_[next_guard_++] : guards_.emplace_back(call_->guard(user, size));
  }

  /// A matrix of this shape is read or written down its columns.
  void note_transposed(const shape& dims) { transposed_ = dims; }
  [[nodiscard]] const shape& transposed_shape() const { return transposed_; }

  /// Makes the chunk that is being enqueued the last.
  void stop() { stopped_ = true; }

  /// Calls `enqueue(first, end)` for each chunk of the `size` indices; `first` is a multiple of
  /// `granule`. If that throws after the first chunk, a host output may be partly written.
  template <class Enqueue>
  void for_each_chunk(std::size_t size, std::size_t granule, Enqueue enqueue) {
    replaying_ = true;
    if (streams_.empty()) {
      enqueue(std::size_t{0}, size);
      return;
    }
    prepare(size, granule);
    const std::size_t chunks = divide_up(size, chunk_size_);
    exchange(0, transfer_order::after_queue);
    for (chunk_ = 0; chunk_ < chunks; ++chunk_) {
      cursor_ = next_guard_ = 0;
      enqueue(chunk_ * chunk_size_, smaller(size, (chunk_ + 1) * chunk_size_));
      if (stopped_) return;
      exchange(chunk_ + 1, transfer_order::beside_queue);
      backend::wait(call_->on().stream, call_->caller());
    }
    exchange(chunks + 1, transfer_order::beside_queue);
  }

 private:
  static constexpr std::size_t not_streamed = SIZE_MAX;

  struct entry {
    region whole;
    std::size_t stream;
  };

  struct host_stream {
    region host;
    bool is_input;
    std::vector<char> saved;  ///< The input, if the output would overwrite it too soon.
    char* buffers[2] = {};
  };

  [[nodiscard]] bool can_stream(const region& r) const {
    return in_chunks_ && r.is(memory_kind::host) && r.contiguous() &&
           call_->on().recorder == nullptr;
  }

  region add_entry(const region& r, std::size_t stream = not_streamed) {
    if (r.column_major()) note_transposed(r.dims);
    entries_.push_back({r, stream});
    return r;
  }

  region add_stream(const region& r, bool is_input) {
    streams_.push_back({r, is_input, {}});
    return add_entry(r, streams_.size() - 1);
  }

  /// A streamed operand is placed so that the chunk's own indices fall in its buffer.
  region next_entry() {
    const entry& e = entries_[cursor_++];
    if (e.stream == not_streamed) return e.whole;
    const auto buffer = reinterpret_cast<std::uintptr_t>(streams_[e.stream].buffers[chunk_ % 2]);
    const std::uintptr_t origin = buffer - chunk_ * chunk_size_ * e.whole.element_bytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it lies before the buffer
    return e.whole.packed_at(reinterpret_cast<void*>(origin), buffers_.tag());
  }

  void prepare(std::size_t size, std::size_t granule) {
    size_ = size;
    std::size_t index_bytes = 0;
    for (const host_stream& s : streams_) index_bytes += s.host.element_bytes;
    const std::size_t room = pool_of(call_->on().device, call_->caller()).headroom() / 4;
    const std::size_t fit = smaller(max_chunk_bytes, room) / larger<std::size_t>(index_bytes, 1);
    const std::size_t even =
        round_up(divide_up(size, divide_up(size, larger(fit, granule))), granule);
    chunk_size_ = smaller(size, even);

    const std::size_t sets = chunk_size_ < size ? 2 : 1;
    const auto buffer_bytes = [this](const host_stream& s) {
      return round_up(chunk_size_ * s.host.element_bytes, 256);
    };
    std::size_t bytes = 0;
    for (const host_stream& s : streams_) bytes += sets * buffer_bytes(s);
    buffers_ = allocation::temporary(bytes, call_->caller());
    char* next = static_cast<char*>(buffers_.data());
    for (host_stream& s : streams_) {
      for (std::size_t set = 0; set < sets; ++set, next += buffer_bytes(s)) s.buffers[set] = next;
      if (sets == 2) save_if_spoiled(s);
    }
  }

  void save_if_spoiled(host_stream& s) const {
    const host_stream& out = streams_.front();
    if (out.is_input || same_elements(s.host, out.host) || !may_overlap(s.host, out.host)) return;
    s.saved.assign(s.host.data, s.host.data + s.host.bytes());
    s.host.data = s.saved.data();
  }

  /// Uploads chunk `next`, and downloads the one that last used its buffers.
  void exchange(std::size_t next, transfer_order order) {
    std::vector<host_transfer> transfers;
    for (const host_stream& s : streams_) {
      if (!s.is_input && next < 2) continue;
      const std::size_t first = (s.is_input ? next : next - 2) * chunk_size_;
      if (first >= size_) continue;
      transfers.push_back({s.host.data + first * s.host.element_bytes, s.buffers[next % 2],
                           smaller(chunk_size_, size_ - first) * s.host.element_bytes, s.is_input});
    }
    run_transfers(transfers, call_->on(), order, call_->caller());
  }

  operation* call_;
  bool in_chunks_;
  bool stopped_ = false;
  shape transposed_ = matrix_shape(0, 0);
  std::vector<index_guard> guards_;
  std::size_t next_guard_ = 0;
  std::vector<entry> entries_;
  std::vector<host_stream> streams_;
  allocation buffers_;
  bool replaying_ = false;
  std::size_t cursor_ = 0;
  std::size_t size_ = 0;
  std::size_t chunk_size_ = 0;
  std::size_t chunk_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
