/// \file
/// Checks that the host does not give a kernel its own address of a `__device__` variable.
///
/// Here that is the variable's only address. It is also the device's once the host has asked for
/// it, or has read it from the device's memory.
#pragma once

#include "addresses.hpp"
#include "findings.hpp"

#include <cstdint>
#include <cstring>
#include <set>

namespace gpukit_tools {

inline constexpr mistake host_symbol{
    host_pointer.name,
    "use the variable by its name in the kernel, or get its address from cudaGetSymbolAddress()"};

class symbol_check {
 public:
  void note_address(const allocation& variable) { known_.insert(&variable); }

  /// Scans memory that the host reads or copies for the addresses of device variables.
  void note_read(const access& made) {
    if (adopted_span.bytes == 0) return;
    std::uintptr_t word = 0;
    for (std::size_t at = -made.address % sizeof word; at + sizeof word <= made.bytes;
         at += sizeof word) {
      std::memcpy(&word, reinterpret_cast<const void*>(made.address + at), sizeof word);
      if (adopted_span.has(word)) known_.insert(state().memory.find(word));
    }
  }

  void check_argument(const allocation& variable, std::uintptr_t address, findings& found) const {
    if (is_host_accessible(variable) || known_.contains(&variable)) return;
    const frame_id place = calls().here();
    found.add(host_symbol, place, 0, [&] {
      return finding{
          host_symbol,
          "the host takes the address of a device variable, which a kernel cannot follow",
          {{"launched", place}},
          memory_place::of(&variable, address)};
    });
  }

 private:
  std::set<const allocation*> known_;
};

}  // namespace gpukit_tools
