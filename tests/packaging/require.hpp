#pragma once

#include <cstdio>
#include <cstdlib>

// Ends the program with exit code 1 unless `holds`.
inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::printf("Not true: %s\n", claim);
  std::exit(1);
}
