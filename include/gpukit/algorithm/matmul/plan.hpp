/// \file
/// The description of how a product is computed.
#pragma once

#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>

#include <cstddef>
#include <cstdint>
#include <iosfwd>

namespace gpukit::inline GPUKIT_ABI {

/// The kernels behind matmul().
enum class matmul_kernel : std::uint8_t {
  none,     ///< The result is empty.
  vector,   ///< For a size of 1, and no activation but relu. It runs at the speed of memory.
  generic,  ///< For any type, semiring and device, and for thin products and small matrices.
  fma,      ///< IEEE `float`, real or complex, fed by asynchronous copies: sm_80 and newer.
  mma,      ///< Tensor cores through `mma.sync`: sm_80 and newer.
  wgmma,    ///< Hopper's tensor cores, fed by bulk copies: only in code built for sm_90a.
};

/// What plan_matmul() answers.
struct matmul_plan {
  matmul_kernel kernel = matmul_kernel::none;             ///< The kernel that multiplies.
  gpukit::precision precision = gpukit::precision::ieee;  ///< The mode that it uses for `float`.
  unsigned tile_rows = 0;  ///< The rows of the result that one block makes at a time.
  unsigned tile_cols = 0;  ///< The columns of the result that one block makes at a time.
  unsigned k_parts = 1;    ///< The blocks that share the inner size of a tile, at most.
  /// The scratch memory for repacked operands and partial sums. It is not known for `vector`.
  std::size_t scratch_bytes = 0;

  /// Prints, for instance, "wgmma, tf32, 128 x 256 tiles, k in 4 parts", and any scratch.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const matmul_plan& plan) {
    constexpr const char* kernels[] = {"none", "vector", "generic", "fma", "mma", "wgmma"};
    constexpr const char* modes[] = {"", ", split", ", tf32"};
    stream << kernels[static_cast<int>(plan.kernel)] << modes[static_cast<int>(plan.precision)];
    if (plan.tile_rows != 0) {
      stream << detail::text({", ", plan.tile_rows, " x ", plan.tile_cols, " tiles"});
    }
    if (plan.k_parts > 1) stream << detail::text({", k in ", plan.k_parts, " parts"});
    if (plan.scratch_bytes != 0) {
      stream << detail::text({", ", detail::bytes_text(plan.scratch_bytes), " of scratch"});
    }
    return stream;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI
