#pragma once

#include <stdexcept>
#include <string>

// Nothing catches the exception, so a false claim ends the program with its text.
inline void require(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error("not true: " + claim);
}
