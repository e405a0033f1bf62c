/// \file
/// Asks the loader about the program and its shared libraries.
#pragma once

#include "memory_map.hpp"

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpukit_tools {

struct module {
  std::string file;  ///< Empty for the program itself.
  std::uintptr_t base;
  std::vector<address_range> loaded, read_only;
  address_range thread_locals;  ///< The calling thread's.
};

inline bool is_in_any(const std::vector<address_range>& ranges, std::uintptr_t address) {
  return std::ranges::any_of(ranges, [=](address_range each) { return each.has(address); });
}

/// The program comes first.
inline std::vector<module> loaded_modules() {
  std::vector<module> all;
  const auto add = [](dl_phdr_info* facts, std::size_t /*bytes*/, void* list) {
    module found{facts->dlpi_name, facts->dlpi_addr, {}, {}, {}};
    for (const auto& segment : std::span(facts->dlpi_phdr, facts->dlpi_phnum)) {
      const address_range range{found.base + segment.p_vaddr, segment.p_memsz};
      if (segment.p_type == PT_LOAD) found.loaded.push_back(range);
      if (segment.p_type == PT_GNU_RELRO ||
          (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)) {
        found.read_only.push_back(range);
      }
      if (segment.p_type == PT_TLS)
        found.thread_locals = {reinterpret_cast<std::uintptr_t>(facts->dlpi_tls_data), range.bytes};
    }
    static_cast<std::vector<module>*>(list)->push_back(found);
    return 0;
  };
  dl_iterate_phdr(add, &all);
  return all;
}

}  // namespace gpukit_tools
