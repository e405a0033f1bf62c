/// \file
/// Copies of the arrays that a kernel may write, so that each of tune()'s runs starts alike.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/launch/argument.hpp>
#include <gpukit/launch/parameter.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/transfer.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Parameter>
concept writes_array =
    takes_array<Parameter> && !std::is_const_v<typename array_parameter<Parameter>::element>;

/// Refuses a pointer that the kernel may write through. Saving the whole allocation around it
/// instead would also roll back whatever else lives there.
template <class Parameter, class Argument>
void require_known_extent([[maybe_unused]] Argument& argument,
                          [[maybe_unused]] std::size_t position,
                          [[maybe_unused]] source_location caller) {
  if constexpr (writes_array<Parameter> && !array_argument<Argument>) {
    const Parameter address = bound_argument<Parameter>(argument, region{});
    if (address == nullptr) return;
    refuse(caller, {"argument ", position, " is a pointer, ", address_text(address),
                    (", that the kernel may write through, and tune cannot tell how much to "
                     "restore between runs; pass the container or device_span<T>(p, n), or make "
                     "the parameter const")});
  }
}

template <class... Parameters>
class saved_arguments : immovable {
 public:
  /// `arrays` has a region for each parameter, as the kernel will see it. All are saved before any
  /// changes, so they may overlap.
  saved_arguments(const region* arrays, const queue& on, source_location caller)
      : arrays_(arrays), on_(on), caller_(caller) {
    constexpr bool written[] = {writes_array<Parameters>..., false};
    for (std::size_t i = 0; i != count; ++i) {
      if (written[i] && !arrays[i].empty()) save(arrays[i], saved_[i]);
    }
  }

  /// Queues the copies back, and leaves managed pages on the device.
  void restore() const {
    for (std::size_t i = 0; i != count; ++i) {
      if (!saved_[i].copy.empty()) copy_resolved(saved_[i].copy, arrays_[i], caller_);
    }
    for (std::size_t i = 0; i != count; ++i) use_in_place(arrays_[i], on_, caller_);
  }

 private:
  static constexpr std::size_t count = sizeof...(Parameters);

  struct saved {
    region copy;
    allocation on_device;
    std::vector<char> on_host;  ///< Used if the device has no room.
  };

  void save(const region& original, saved& into) const {
    try {
      into.on_device = allocation::temporary(original.bytes(), caller_);
      into.copy = packed_at(original, into.on_device.data(), into.on_device.tag());
    } catch (const out_of_memory&) {
      into.on_host.resize(original.bytes());
      into.copy = packed_at(original, into.on_host.data(), {memory_kind::host});
    }
    copy_resolved(original, into.copy, caller_);
  }

  const region* arrays_;
  queue on_;
  source_location caller_;
  saved saved_[count + 1];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
