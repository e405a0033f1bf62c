/// \file
/// Puts JSON together from pieces of it.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpukit_tools::json {

inline std::string string(std::string_view words) {
  std::string made = "\"";
  for (const char c : words) {
    char escape[8] = {c};
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
      static_cast<void>(std::snprintf(escape, sizeof escape, "\\u%04x", c));
    made += escape;
  }
  return made + '"';
}

inline std::string joined(const std::vector<std::string>& items) {
  std::string made;
  for (const std::string& item : items) made += (made.empty() ? "" : ", ") + item;
  return made;
}

inline std::string array(const std::vector<std::string>& items) {
  return '[' + joined(items) + ']';
}

using members = std::vector<std::pair<const char*, std::string>>;

inline std::string object(const members& all) {
  std::vector<std::string> items;
  for (const auto& [name, value] : all) items.push_back(string(name) + ": " + value);
  return '{' + joined(items) + '}';
}

}  // namespace gpukit_tools::json
