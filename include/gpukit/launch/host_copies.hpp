/// \file
/// The device copies of a launch's host arguments. Ranges that overlap share one.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/launch/direction.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/staging.hpp>
#include <gpukit/memory/transfer.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

class host_copies {
 public:
  /// Notes a host range. upload() points `*argument` at its device copy.
  void add(region* argument, direction way, std::size_t alignment) {
    ranges_.push_back({*argument, argument, way, alignment});
    for (std::size_t i = ranges_.size() - 1;
         i > 0 && ranges_[i].host.begin() < ranges_[i - 1].host.begin(); --i) {
      std::swap(ranges_[i], ranges_[i - 1]);
    }
  }

  void upload(const queue& on, source_location caller) {
    for (std::size_t first = 0; first < ranges_.size();) first = place_group(first, caller);
    // Zeros go first: where an output overlaps an input, the kernel must see the input.
    for (const range& r : ranges_) {
      if (r.way != direction::out) continue;
      backend::set_bytes(r.device->data, 0, r.host.footprint(), on.stream, caller);
    }
    move(true, on, caller);
  }

  void download(const queue& on, source_location caller) const { move(false, on, caller); }

 private:
  struct range {
    region host;
    region* device;
    direction way;
    std::size_t alignment;
  };

  /// Allocates for range `first` and those that overlap it, and returns the index of the next.
  std::size_t place_group(std::size_t first, source_location caller) {
    std::uintptr_t end = ranges_[first].host.end();
    std::size_t alignment = 1;
    std::size_t next = first;
    for (; next < ranges_.size() && ranges_[next].host.begin() < end; ++next) {
      end = larger(end, ranges_[next].host.end());
      alignment = larger(alignment, ranges_[next].alignment);
    }
    const std::uintptr_t begin = ranges_[first].host.begin() / alignment * alignment;
    const allocation& copy = copies_.emplace_back(allocation::temporary(end - begin, caller));
    for (std::size_t i = first; i < next; ++i) {
      ranges_[i].device->data = static_cast<char*>(copy.data()) + (ranges_[i].host.begin() - begin);
      ranges_[i].device->tag = copy.tag();
      ranges_[i].device->page_locked = false;
    }
    return next;
  }

  /// Copies the ranges that go one way, with no byte twice. Those that can be staged go together.
  void move(bool to_device, const queue& on, source_location caller) const {
    std::vector<host_transfer> together;
    std::uintptr_t done = 0;
    for (const range& r : ranges_) {
      if (r.way == (to_device ? direction::out : direction::in) || r.host.end() <= done) continue;
      if (r.host.contiguous() && r.host.is_pageable() && on.recorder == nullptr) {
        const std::size_t offset = larger(done, r.host.begin()) - r.host.begin();
        together.push_back(
            {r.host.data + offset, r.device->data + offset, r.host.bytes() - offset, to_device});
        done = r.host.end();
      } else {
        copy_resolved(to_device ? r.host : *r.device, to_device ? *r.device : r.host, caller);
      }
    }
    run_transfers(together, on, transfer_order::after_queue, caller);
  }

  std::vector<range> ranges_;  ///< In order of address.
  std::vector<allocation> copies_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
