/// \file
/// Turns places in the code into lines of the user's source, with addr2line, or on macOS atos.
#pragma once

#include "../command/system.hpp"
#include "call_tree.hpp"
#include "modules.hpp"
#include "source_line.hpp"

#include <gpukit/core/text.hpp>

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace gpukit_tools {

class source_lines {
 public:
  /// Looks up the lines of `places`. Only those can be passed to stack_of() and of().
  explicit source_lines(const std::set<frame_id>& places) {
    for (frame_id place : places) {
      for (; place != 0; place = calls()[place].caller) inlined_[calls()[place].code];
    }
    if (inlined_.empty()) return;
    for (const module& each : loaded_modules()) {
      const auto is_in = [&](const char* folder) { return each.file.starts_with(folder); };
      if (!is_in("/lib") && !is_in("/usr/lib") && !is_in("/System/")) look_up_in(each);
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
    using gpukit_command::on_mac, gpukit_command::words;
    words command = on_mac ? words{"atos", "-i", "-fullPath", "-o"}
                           : words{"addr2line", "--addresses", "--inlines", "-e"};
    // On Linux this finds the program even if its file has since been replaced.
    const std::string program =
        on_mac ? gpukit_command::own_program().string() : text({"/proc/", getpid(), "/exe"});
    command.push_back(owner.file.empty() ? program : owner.file);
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
      static_cast<void>(std::fprintf(
          stderr, "gpukit: naming lines needs %s\n",
          on_mac ? "atos, from Xcode's command line tools" : "addr2line, from binutils"));
    }
    const std::string answer = gpukit_command::read_file(scratch / "lines");
    auto found = on_mac ? lines_from_atos(answer) : lines_from_addr2line(answer);
    found.resize(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) *wanted[i] = std::move(found[i]);
  }

  /// For each return address, its line and those of the calls that were inlined around it.
  std::map<const void*, std::vector<source_line>> inlined_;
};

}  // namespace gpukit_tools
