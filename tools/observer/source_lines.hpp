/// \file
/// Turns places in the code into lines of the user's source, with binutils' addr2line.
#pragma once

#include "../command/system.hpp"
#include "call_tree.hpp"
#include "modules.hpp"

#include <gpukit/core/text.hpp>

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace gpukit_tools {

using gpukit::detail::text;

struct source_line {
  std::string file;  ///< A whole path, or empty if the line is not known.
  unsigned number = 0;

  auto operator<=>(const source_line&) const = default;

  /// Without the working folder.
  [[nodiscard]] std::string short_file() const {
    std::error_code unknown;
    const std::string folder = std::filesystem::current_path(unknown) / "";
    return file.starts_with(folder) ? file.substr(folder.size()) : file;
  }
  [[nodiscard]] std::string label() const {
    return file.empty() ? "an unknown line" : text({short_file(), ":", number});
  }
};

class source_lines {
 public:
  /// Only these places can be asked about.
  explicit source_lines(const std::set<frame_id>& places) {
    for (frame_id place : places) {
      for (; place != 0; place = calls()[place].caller) inlined_[calls()[place].code];
    }
    if (inlined_.empty()) return;
    for (const module& each : loaded_modules()) {
      if (!each.file.starts_with("/lib") && !each.file.starts_with("/usr/lib")) look_up_in(each);
    }
  }

  /// The user's lines at `place`, from the innermost call outwards, or if it has none, at `outer`.
  [[nodiscard]] std::vector<source_line> stack_of(frame_id place, frame_id outer = 0) const {
    std::vector<source_line> stack;
    for (frame_id at : {place, outer}) {
      for (; at != 0; at = calls()[at].caller) {
        for (const source_line& line : inlined_.at(calls()[at].code)) {
          if (is_users(line.file) && (stack.empty() || stack.back() != line)) stack.push_back(line);
        }
      }
      if (!stack.empty()) return stack;
    }
    return {source_line{}};
  }

  [[nodiscard]] source_line of(frame_id place, frame_id outer = 0) const {
    return stack_of(place, outer)[0];
  }

 private:
  static bool is_users(const std::string& file) {
    return std::ranges::none_of(
        std::initializer_list<const char*>{"include/gpukit/", "/include/c++/", "/usr/include/",
                                           "/lib/gcc/", "/lib/clang/", "/thrust/", "/cuda/std/"},
        [&](const char* folder) { return file.find(folder) != std::string::npos; });
  }

  void look_up_in(const module& owner) {
    const std::string file = owner.file.empty() ? text({"/proc/", getpid(), "/exe"}) : owner.file;
    gpukit_command::words command{"addr2line", "--addresses", "--inlines", "-e", file};
    std::vector<std::vector<source_line>*> wanted;
    for (auto& [code, lines] : inlined_) {
      const auto address = reinterpret_cast<std::uintptr_t>(code);
      if (!is_in_any(owner.loaded, address)) continue;
      // The byte before a return address belongs to the call.
      command.push_back(
          gpukit::detail::address_text(reinterpret_cast<void*>(address - owner.base - 1)));
      wanted.push_back(&lines);
    }
    if (wanted.empty()) return;
    const gpukit_command::scratch_folder scratch;
    try {
      static_cast<void>(gpukit_command::succeeds(command, scratch / "lines", STDOUT_FILENO));
    } catch (const gpukit_command::refusal&) {
      static_cast<void>(
          std::fputs("gpukit: naming lines needs addr2line, from binutils\n", stderr));
    }
    std::istringstream answer(gpukit_command::read_file(scratch / "lines"));
    std::size_t begun = 0;
    for (std::string line; getline(answer, line);) {
      const std::size_t colon = line.rfind(':');
      if (colon == std::string::npos) {
        begun += line.starts_with("0x") ? 1 : 0;
      } else if (const auto number = std::strtoul(line.c_str() + colon + 1, nullptr, 10);
                 number != 0 && begun - 1 < wanted.size()) {
        const auto path = std::filesystem::path(line.substr(0, colon)).lexically_normal();
        wanted[begun - 1]->push_back({path, static_cast<unsigned>(number)});
      }
    }
  }

  /// For each return address, its line and those of the calls that were inlined around it.
  std::map<const void*, std::vector<source_line>> inlined_;
};

}  // namespace gpukit_tools
