/// \file
/// A line of a source file, and how to read such lines from what addr2line and atos print.
#pragma once

#include <gpukit/core/text.hpp>

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

namespace gpukit_tools {

using gpukit::detail::text;

struct source_line {
  std::string file;  ///< A whole path, or empty if the line is not known.
  unsigned number = 0;

  auto operator<=>(const source_line&) const = default;

  /// `file`, relative to the working folder if it is inside that.
  [[nodiscard]] std::string short_file() const {
    std::error_code unknown;
    const std::string folder = std::filesystem::current_path(unknown) / "";
    const std::string real = std::filesystem::weakly_canonical(file, unknown);
    if (file.starts_with(folder)) return file.substr(folder.size());
    return real.starts_with(folder) ? real.substr(folder.size()) : file;
  }
  [[nodiscard]] std::string label() const {
    return file.empty() ? "an unknown line" : text({short_file(), ":", number});
  }
};

/// For each address, its line and then those of the calls that were inlined around it.
using lines_by_address = std::vector<std::vector<source_line>>;

/// Adds `place` to `lines` if it has the form `FILE:NUMBER`.
inline void add_line(std::vector<source_line>& lines, const std::string& place) {
  const std::size_t colon = place.rfind(':');
  if (colon == std::string::npos) return;
  const auto number = static_cast<unsigned>(std::strtoul(place.c_str() + colon + 1, nullptr, 10));
  if (number != 0)
    lines.push_back({std::filesystem::path(place.substr(0, colon)).lexically_normal(), number});
}

/// Parses the output of addr2line, which prints each address and then its lines.
inline lines_by_address lines_from_addr2line(const std::string& output) {
  lines_by_address found;
  std::istringstream answer(output);
  for (std::string line; getline(answer, line);) {
    if (line.starts_with("0x") && line.find(':') == std::string::npos) found.emplace_back();
    if (!found.empty()) add_line(found.back(), line);
  }
  return found;
}

/// Parses the output of atos: `FUNCTION (in PROGRAM) (/FILE:NUMBER)` for each source line, and an
/// empty line after each address.
inline lines_by_address lines_from_atos(const std::string& output) {
  lines_by_address found(1);
  std::istringstream answer(output);
  for (std::string line; getline(answer, line);) {
    if (line.empty()) found.emplace_back();
    const std::size_t start = line.find(") (", line.find(" (in "));
    if (start != std::string::npos) add_line(found.back(), line.substr(start + 3));
  }
  return found;
}

}  // namespace gpukit_tools
