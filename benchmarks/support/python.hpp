// The peer for work that python_peers.py has timed.
#pragma once

#include <cstddef>
#include <fstream>
#include <string>

#include "../arrays/beside_copy.hpp"
#include "report.hpp"

namespace bench {

// Each line of the peers' file has a work's name, a peer's and its seconds, between tabs. With no
// such line, the work goes beside a device copy.
template <class Sample>
void add_beside_python(report& rows, const std::string& work, std::size_t bytes, target aim,
                       const Sample& sample) {
  const times own = beside_copy(bytes, sample);
  std::ifstream file(rows.chosen().peers);
  for (std::string name, peer, seconds;
       getline(getline(getline(file, name, '\t'), peer, '\t'), seconds);) {
    if (name != work) continue;
    rows.add(work, peer, {std::stod(seconds), own.gpukit}, aim);
    return;
  }
  rows.add(work, "a device copy", own, {}, {}, {.note = "python_peers.py gave no time"});
}

}  // namespace bench
