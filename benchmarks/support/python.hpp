// The peer for work that python_peers.py has timed.
#pragma once

#include <cstddef>
#include <fstream>
#include <string>

#include "../arrays/beside_copy.hpp"
#include "report.hpp"

namespace bench {

// Each line of the peers' file has a work's name, a peer's and its seconds, between tabs. With no
// such line, the row keeps the peer that `own` was timed beside, and has no target.
inline void add_against_python(report& rows, const std::string& work, const std::string& own_peer,
                               times own, target aim) {
  std::ifstream file(rows.chosen().peers);
  for (std::string name, peer, seconds;
       getline(getline(getline(file, name, '\t'), peer, '\t'), seconds);) {
    if (name != work) continue;
    rows.add(work, peer, {std::stod(seconds), own.gpukit}, aim);
    return;
  }
  rows.add(work, own_peer, own, {}, {}, {.note = "python_peers.py gave no time"});
}

template <class Sample>
void add_beside_python(report& rows, const std::string& work, std::size_t bytes, target aim,
                       const Sample& sample) {
  add_against_python(rows, work, "a device copy", beside_copy(bytes, sample), aim);
}

}  // namespace bench
