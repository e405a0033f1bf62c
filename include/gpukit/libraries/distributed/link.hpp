/// \file
/// The four transfers that MPI and NCCL each provide, on contiguous bytes.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/distributed/types.hpp>
#include <gpukit/memory/device_span.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

using message = device_span<char>;

template <class T>
message message_of(device_span<T> elements) {
  return {view_access::tag(elements), reinterpret_cast<char*>(elements.data()),
          elements.size() * sizeof(T)};
}

/// The element types that MPI and NCCL add in the same way. Signed integers wrap as unsigned ones
/// do. Narrower integers are left out, since Open MPI's sums of them saturate on some processors.
enum class summand : std::uint8_t { none, bits32, bits64, float32, float64 };

template <class T>
constexpr summand summand_of() {
  if constexpr (complex_number<T>) {
    return summand_of<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? summand::float32 : summand::float64;
  } else if constexpr (std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
    return sizeof(T) == 4 ? summand::bits32 : summand::bits64;
  } else {
    return summand::none;
  }
}

constexpr std::size_t bytes_of(summand type) {
  return type == summand::bits32 || type == summand::float32 ? 4 : 8;
}

/// Moves bytes between ranks. Each transfer comes after channel::agree, and is ordered with the
/// work on the stream of `call`.
class link : immovable {
 public:
  virtual ~link() = default;

  virtual void sum(operation& call, message data, summand type) = 0;
  virtual void broadcast(operation& call, message data, int root) = 0;
  /// Each rank has filled its own part of `whole`, in bytes, and gets the rest.
  virtual void all_gather(operation& call, message whole, const std::vector<share>& parts) = 0;
  /// `sent` and `received` do not overlap. Each is empty if its rank is no_rank.
  virtual void send_receive(operation& call, message sent, int to, message received, int from) = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
