/// \file
/// Asks the loader about the program and its shared libraries.
#pragma once

#include "memory_map.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#else
#include <link.h>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpukit_tools {

struct module {
  std::string file;     ///< Empty for the program itself.
  std::uintptr_t base;  ///< How far the loader moved it from its file's addresses.
  std::vector<address_range> loaded, read_only;
  address_range thread_locals;  ///< The calling thread's, at least for the program.
};

inline bool is_in_any(const std::vector<address_range>& ranges, std::uintptr_t address) {
  return std::ranges::any_of(ranges, [=](address_range each) { return each.has(address); });
}

#ifdef __APPLE__
/// A program's thread-local variables lie in one block. Each has a descriptor, whose function gives
/// the calling thread's address of it.
inline void add_thread_locals(module& program, const section_64& section) {
  struct descriptor {
    void* (*find)(descriptor*);
    std::uintptr_t key, offset;
  };
  address_range& block = program.thread_locals;
  const std::uint32_t type = section.flags & SECTION_TYPE;
  if (type == S_THREAD_LOCAL_REGULAR || type == S_THREAD_LOCAL_ZEROFILL)
    block.bytes += section.size + (std::size_t{1} << section.align);
  if (type != S_THREAD_LOCAL_VARIABLES) return;
  for (descriptor& each : std::span(reinterpret_cast<descriptor*>(program.base + section.addr),
                                    section.size / sizeof(descriptor))) {
    const auto address = reinterpret_cast<std::uintptr_t>(each.find(&each));
    if (block.start == 0 || address < block.start) block.start = address;
  }
}

/// The program, and then its shared libraries.
inline std::vector<module> loaded_modules() {
  std::vector<module> all;
  for (std::uint32_t image = 0; image < _dyld_image_count(); ++image) {
    const auto* const header =
        reinterpret_cast<const mach_header_64*>(_dyld_get_image_header(image));
    const bool is_program = header->filetype == MH_EXECUTE;
    module found{is_program ? "" : _dyld_get_image_name(image),
                 static_cast<std::uintptr_t>(_dyld_get_image_vmaddr_slide(image)),
                 {},
                 {},
                 {}};
    const auto* command = reinterpret_cast<const char*>(header + 1);
    for (std::uint32_t left = header->ncmds; left != 0; --left) {
      const auto* const segment = reinterpret_cast<const segment_command_64*>(command);
      command += segment->cmdsize;
      if (segment->cmd != LC_SEGMENT_64 || segment->initprot == 0) continue;
      const address_range range{found.base + segment->vmaddr, segment->vmsize};
      found.loaded.push_back(range);
      if ((segment->initprot & VM_PROT_WRITE) == 0 || (segment->flags & SG_READ_ONLY) != 0)
        found.read_only.push_back(range);
      const std::span sections(reinterpret_cast<const section_64*>(segment + 1), segment->nsects);
      for (const section_64& section : sections.first(is_program ? sections.size() : 0))
        add_thread_locals(found, section);
    }
    all.insert(is_program ? all.begin() : all.end(), found);
  }
  return all;
}
#else
/// The program, and then its shared libraries.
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
#endif

}  // namespace gpukit_tools
