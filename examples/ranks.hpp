// Runs an example on every rank of an MPI job. Only rank 0 prints, unless another fails.
#pragma once

#include <gpukit/distributed.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <stdexcept>

#include "example.hpp"

namespace example {

// Help and a bad command line need neither MPI nor a device.
inline bool asks_to_run(int argc, char** argv, const about& info) {
  try {
    return parse({argv, argv + argc}, info, nullptr).has_value();
  } catch (const std::invalid_argument&) {
    return false;
  }
}

// As run(), with `body(world, size)`.
template <class Body>
int run_on_ranks(int argc, char** argv, Body body, const about& info) try {
  if (!asks_to_run(argc, argv, info)) return run(argc, argv, [](int /*size*/) {}, info);

  const gpukit::communicator world;
  if (world.rank() != 0) std::cout.setstate(std::ios::badbit);
  const auto on_this_rank = [&](int size) {
    std::cout << "  " << world.size() << " ranks, joined by "
              << (world.uses_nccl() ? "NCCL" : "MPI") << '\n';
    body(world, size);
    world.barrier();  // so that "Passed" speaks for every rank
  };
  return run(argc, argv, on_this_rank, info);
} catch (const std::exception& error) {
  std::cerr << "Failed: " << error.what() << '\n';
  return 1;
}

}  // namespace example
