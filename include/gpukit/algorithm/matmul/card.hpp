/// \file
/// What a device can do in a clock, from its properties and NVIDIA's published tables.
#pragma once

#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The parts of a multiprocessor that multiply.
enum class multiplier : std::uint8_t {
  float32,
  float64,
  integer,
  tensor_16_bit,
  tensor_tf32,
  tensor_int8,
  tensor_float64,
};

struct card_rates {
  std::size_t multiprocessors;
  std::size_t shared_bytes;  ///< The most that a block may have.
  double bytes_per_clock;    ///< Of device memory, at its peak.
  double float32, float64, integer, tensor_16_bit, tensor_int8, tensor_float64;

  /// The multiply-adds of one multiprocessor in a clock.
  [[nodiscard]] double rate_of(multiplier unit) const {
    const double by_unit[] = {float32,           float64,     integer,       tensor_16_bit,
                              tensor_16_bit / 2, tensor_int8, tensor_float64};
    return by_unit[static_cast<int>(unit)];
  }
};

/// The rates without tensor cores are those of the programming guide's table of throughputs. The
/// others are the data sheets' dense peaks, over the multiprocessors and the boost clock. A newer
/// card is assumed to match the latest known one.
[[gnu::cold]] inline card_rates rates_of(const device_info& device, const device_speeds& speeds) {
  const int capability = 10 * device.compute_major + device.compute_minor;
  const double float32 = capability < 86 ? 64 : 128;
  const double float64 = float32 / larger(speeds.float_to_double_ratio, 1);
  double tensor = 512;  // Volta, Turing, and the graphics chips of later families.
  if (capability == 80 || capability == 87) tensor = 1024;
  if (device.compute_major == 9) tensor = 2048;
  if (device.compute_major == 10 || device.compute_major == 11) tensor = 4096;
  // A GeForce card halves the rate of the products that are summed as `float`.
  const double summing_floats = device.name.find("GeForce") == std::string::npos ? 1 : 0.5;
  const double bytes_per_clock =
      2.0 * speeds.memory_kilohertz * speeds.memory_bus_bits / 8 / larger(speeds.kilohertz, 1);
  return {static_cast<std::size_t>(device.multiprocessors),
          device.max_shared_bytes,
          larger(bytes_per_clock, 1.0),
          float32,
          float64,
          64,
          tensor * summing_floats,
          2 * tensor,
          capability == 80 || capability == 90 ? 2 * float64 : float64};
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
