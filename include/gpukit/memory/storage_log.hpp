/// \file
/// Follows the containers whose storage changes while a graph is recorded.
///
/// The body's work does not run, but its allocations, moves and frees happen at once. So a
/// container can be left with new storage that nothing has written, while the graph reads the old.
/// If the recording fails, each container gets its old storage back. If it succeeds, one whose size
/// is unchanged gets it back too, and the graph ends by copying the new elements there: that makes
/// each run of `x = matmul(a, x)` start from the last one's result.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/memory/pool.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/recording.hpp>

#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A block, with the pool that it goes back to.
struct owned_block : memory_block {
  device_pool* owner = nullptr;
};

/// Frees `block`. While a graph is being recorded, the graph takes it over instead.
inline void release(const owned_block& block) noexcept;

/// The place in a container where its block is.
struct block_holder {
  owned_block block;
  storage_log* log = nullptr;  ///< Set while a log refers to this. Accessed atomically.
};

/// The members of a container that describe its storage, such as a matrix's shape. They must be
/// trivially copyable, and describe no elements when all zero.
struct storage_description {
  void* members = nullptr;
  std::size_t bytes = 0;
  /// The storage is one of several arrays that make sense only together, so a recording that
  /// succeeds leaves it as the body did.
  bool is_part = false;
};

class storage_log : public retained_resource {
 public:
  explicit storage_log(recording& graph) : graph_(&graph) {}

  [[gnu::cold]] ~storage_log() override {
    undo();
    for (const owned_block& block : dropped_) release(block);
  }

  /// The log of the graph that this thread is recording.
  [[gnu::cold]] static storage_log& current() {
    recording& graph = *scoped_queue.recorder;
    if (graph.storage == nullptr) graph.storage = &graph.retain<storage_log>(graph);
    return *graph.storage;
  }

  [[gnu::cold]] void note_allocation(const void* data) { fresh_.push_back(data); }

  /// Keeps a block that the body has freed, since the recorded work may use it.
  [[gnu::cold]] void adopt(const owned_block& block) { dropped_.push_back(block); }

  /// Call before `holder`'s block or `description` changes. Only the first call counts.
  [[gnu::cold]] void remember(block_holder& holder, const storage_description& description) {
    const lock held(guard());
    if (holder.log != nullptr) return;
    const std::size_t start = descriptions_.size();
    descriptions_.append(static_cast<const char*>(description.members), description.bytes);
    changes_.push_back({&holder, holder.block.data, description, start});
    __atomic_store_n(&holder.log, this, __ATOMIC_RELAXED);
  }

  /// Call before `holder` is destroyed, on any thread.
  static void forget(block_holder& holder) noexcept {
    if (__atomic_load_n(&holder.log, __ATOMIC_ACQUIRE) == nullptr) return;
    const lock held(guard());
    if (holder.log == nullptr) return;
    holder.log->changes_.erase_if([&](const change& c) { return c.holder == &holder; });
  }

  /// Gives each container of unchanged size its old block back, and records a copy of the new
  /// elements into it. The block that this frees may be another container's old one, so it loops.
  [[gnu::cold]] void end_body(backend::stream_handle stream, source_location caller) override {
    const lock held(guard());
    for (owned_block& old : dropped_) {
      while (const change* const c = change_from(old.data)) {
        owned_block& now = c->holder->block;
        if (c->description.is_part || now.bytes != old.bytes || now.owner != old.owner) break;
        backend::copy(old.data, now.data, old.bytes, stream, caller);
        graph_->note_use(old.data);
        graph_->must_wait |= old.tag.kind != memory_kind::device;
        std::swap(now, old);
      }
    }
  }

  [[gnu::cold]] void commit() noexcept override {
    for (const owned_block& block : dropped_) {
      recording::note_release(block.data, block.bytes, graph_);
    }
    const lock held(guard());
    stop_following();
  }

 private:
  struct change {
    block_holder* holder;
    const void* original;  ///< The address of the block that it held at first.
    storage_description description;
    std::size_t original_description;  ///< Where in `descriptions_` it starts.
  };

  /// Guards every log, since the body may hand a container to another thread, which destroys it.
  GPUKIT_SHARED_STATE static process_mutex& guard() {
    static constinit process_mutex instance;
    return instance;
  }

  /// The change of the live container that held the block at `data` at first, or null.
  [[nodiscard]] const change* change_from(const void* data) const {
    for (const change& c : changes_) {
      if (c.original == data) return &c;
    }
    return nullptr;
  }

  /// False if undoing `first` would free elements from before the recording: the container that had
  /// them moved them out and was destroyed, as when a `std::vector` of containers grows.
  [[nodiscard, gnu::cold]] bool can_undo(const change& first) const {
    for (const change* c = &first; c->holder->block.data != nullptr;) {
      const void* const data = c->holder->block.data;
      c = change_from(data);
      if (c == &first) break;
      if (c != nullptr) continue;
      bool is_fresh = false;
      for (const void* fresh : fresh_) is_fresh |= fresh == data;
      return is_fresh;
    }
    return true;
  }

  [[gnu::cold]] void undo() noexcept {
    const lock held(guard());
    ignoring_failure([this] {
      plain_vector<const change*> undone;
      for (const change& c : changes_) {
        if (can_undo(c)) undone.push_back(&c);
      }
      dropped_.reserve(dropped_.size() + undone.size());
      for (const change* c : undone) dropped_.push_back(std::exchange(c->holder->block, {}));
      for (const change* c : undone) restore(*c);
    });
    stop_following();
  }

  [[gnu::cold]] void restore(const change& c) {
    for (owned_block& block : dropped_) {
      if (block.data == c.original) std::swap(block, c.holder->block);
    }
    if (c.description.bytes == 0) return;
    if (c.holder->block.data == c.original) {
      std::memcpy(c.description.members, &descriptions_[c.original_description],
                  c.description.bytes);
    } else {  // The body moved the block to another thread.
      std::memset(c.description.members, 0, c.description.bytes);
    }
  }

  void stop_following() noexcept {
    for (const change& c : changes_) __atomic_store_n(&c.holder->log, nullptr, __ATOMIC_RELEASE);
    changes_.clear();
  }

  recording* graph_;
  plain_vector<change> changes_;
  plain_vector<char> descriptions_;
  plain_vector<owned_block> dropped_;
  plain_vector<const void*> fresh_;  ///< The blocks that the body allocated.
};

inline void release(const owned_block& block) noexcept {
  if (block.data == nullptr) return;
  if (scoped_queue.recorder != nullptr) {
    ignoring_failure([&] { storage_log::current().adopt(block); });
    return;
  }
  recording::note_release(block.data, block.bytes);
  const on_device owner(block.tag.device);
  block.owner->deallocate(block);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
