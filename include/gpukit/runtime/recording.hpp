/// \file
/// What a graph gathers while it is recorded, and how it learns that memory which it uses is gone.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/process_state.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Anything that must live as long as a graph.
class retained_resource : immovable {
 public:
  virtual ~retained_resource() = default;

  /// Called when the graph's body has returned, to record any last work on `stream`.
  virtual void end_body(backend::stream_handle /*stream*/, source_location /*caller*/) {}

  /// Called once the recording can no longer fail.
  virtual void commit() noexcept {}

  /// Throws if the work that has just finished left an error here.
  virtual void verify(source_location /*caller*/) {}
};

class storage_log;

class recording : immovable {
 public:
  /// The stream that was current before, for what must happen now: allocations and uploads.
  backend::stream_handle setup = nullptr;
  /// A recorded call would have waited, so each run must.
  bool must_wait = false;
  /// Recorded work can leave an error in `retained`, so even an _async run must wait.
  bool must_verify = false;
  std::size_t kernels = 0;  ///< How many each run launches.
  plain_vector<retained_resource*> retained;
  /// One of `retained`, once the body has allocated, freed or moved a container's storage.
  storage_log* storage = nullptr;

  ~recording() {
    if (uses_memory_) {
      const lock held(uses().guard);
      uses().by_address.erase_if([this](const use& u) { return u.user == this; });
      uses().publish_count();
    }
    for (const retained_resource* resource : retained) delete resource;
  }

  /// A new `Resource`, which lives as long as this does.
  template <class Resource, class... Arguments>
  Resource& retain(Arguments&&... arguments) {
    retained.reserve(retained.size() + 1);
    auto* const resource = new Resource(std::forward<Arguments>(arguments)...);
    retained.push_back(resource);
    return *resource;
  }

  /// Notes that the recorded work reads or writes the allocation that `address` lies in.
  [[gnu::cold, gnu::noinline]] void note_use(const void* address) {
    const lock held(uses().guard);
    plain_vector<use>& known = uses().by_address;
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    std::size_t i = uses().first_from(at);
    for (; i < known.size() && known[i].address == at; ++i) {
      if (known[i].user == this) return;
    }
    known.insert(i, {at, this});
    uses().publish_count();
    uses_memory_ = true;
  }

  /// Tells each graph that uses these bytes, other than `new_owner`, that they are gone.
  static void note_release(const void* data, std::size_t bytes,
                           const recording* new_owner = nullptr) noexcept {
    if (__atomic_load_n(&uses().count, __ATOMIC_RELAXED) == 0) return;
    const lock held(uses().guard);
    const plain_vector<use>& known = uses().by_address;
    const auto begin = reinterpret_cast<std::uintptr_t>(data);
    const std::size_t end = uses().first_from(begin + bytes);
    for (std::size_t i = uses().first_from(begin); i < end; ++i) {
      // Keep the first loss: the pool may since have reused that address for another allocation.
      if (known[i].user == new_owner || known[i].user->lost_bytes() != 0) continue;
      __atomic_store_n(&known[i].user->lost_bytes_, bytes, __ATOMIC_RELAXED);
    }
  }

  /// The size of the first allocation that was freed while the recorded work needed it, or 0.
  [[nodiscard]] std::size_t lost_bytes() const noexcept {
    return __atomic_load_n(&lost_bytes_, __ATOMIC_RELAXED);
  }

 private:
  struct use {
    std::uintptr_t address;
    recording* user;
  };

  /// The addresses that the live graphs use. A program with no graphs never takes the lock.
  struct use_table {
    process_mutex guard;
    plain_vector<use> by_address;
    std::size_t count = 0;

    void publish_count() { __atomic_store_n(&count, by_address.size(), __ATOMIC_RELAXED); }

    /// `std::lower_bound`, without the cost of including `<algorithm>`.
    [[nodiscard]] std::size_t first_from(std::uintptr_t address) const {
      std::size_t low = 0;
      for (std::size_t high = by_address.size(); low < high;) {
        const std::size_t middle = (low + high) / 2;
        if (by_address[middle].address < address) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  };

  /// Never destroyed, so that a global container or graph can use it at exit.
  GPUKIT_SHARED_STATE static use_table& uses() {
    static use_table* slot = nullptr;
    return lasting_state(slot);
  }

  bool uses_memory_ = false;
  std::size_t lost_bytes_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
