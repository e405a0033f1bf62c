/// \file
/// A base for objects that others know by their address.
#pragma once

#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

class immovable {
 public:
  immovable(const immovable&) = delete;
  immovable& operator=(const immovable&) = delete;
  immovable(immovable&&) = delete;
  immovable& operator=(immovable&&) = delete;

 protected:
  immovable() = default;
  ~immovable() = default;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
