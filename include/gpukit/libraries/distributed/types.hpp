/// \file
/// The plain types that a communicator takes, returns and throws.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace gpukit::inline GPUKIT_ABI {

/// MPI or NCCL failed, or the job was started in a way that they cannot use.
class GPUKIT_SHARED_STATE communication_error : public error {
 public:
  /// An error with `message`, blamed on `caller`.
  explicit communication_error(const std::string& message,
                               source_location caller = source_location::current())
      : error(message, caller) {}
};

/// What carries a communicator's arrays.
enum class transport : std::uint8_t {
  automatic,  ///< NCCL where it can be used, and else MPI; see communicator::transport_reason().
  nccl,       ///< From GPU to GPU.
  mpi,        ///< Through host memory.
};

/// How to set a communicator up.
struct communicator_options {
  /// Every rank must ask for the same.
  transport via = transport::automatic;
  /// This rank's device. The default is its local rank on its node, modulo the visible devices.
  std::optional<int> device = std::nullopt;
};

/// One rank's part of a range of indices.
struct share {
  std::size_t first = 0;  ///< Its first index.
  std::size_t count = 0;  ///< How many it has, which may be none.
};

/// Stands for the missing neighbour of a rank at an edge.
inline constexpr int no_rank = -1;

namespace detail::ranks {

/// The first `total % ranks` ranks have one more than the rest.
constexpr share share_of(std::size_t total, int rank, int ranks) {
  const auto index = static_cast<std::size_t>(rank);
  const std::size_t each = total / static_cast<std::size_t>(ranks);
  const std::size_t extra = total % static_cast<std::size_t>(ranks);
  return {index * each + smaller(index, extra), each + (index < extra ? 1 : 0)};
}

}  // namespace detail::ranks
}  // namespace gpukit::inline GPUKIT_ABI
