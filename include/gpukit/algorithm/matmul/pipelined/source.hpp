/// \file
/// Gives a pipelined kernel the panels of one operand: in place if it can copy them, or else
/// repacked.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/repack.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// Whether to repack is decided for the whole operand, so no panel needs more scratch than the
/// first.
template <class Design, class T>
class operand_source {
  using scheme = typename Design::scheme;

 public:
  operand_source(const matmul_operand<T>& whole, std::size_t k)
      : whole_(whole),
        k_(k),
        outer_major_(scheme::takes_outer_major &&
                     (!scheme::takes_k_major || whole.outer_stride < whole.k_stride)),
        in_place_(can_copy_in_place()) {}

  /// The scratch for a panel of `count` rows or columns.
  [[nodiscard]] std::size_t scratch_bytes(std::size_t count) const {
    return in_place_ ? 0 : scheme::planes * packed_at(nullptr, count).plane_pitch;
  }

  /// At most `count` rows or columns from `first`, a multiple of 16, on.
  aligned_operand panel(const operation& call, std::size_t first, std::size_t count,
                        const char* scratch, operand_survey* survey) const {
    const matmul_operand<T> part = whole_.slice(first, count);
    if (in_place_)
      return {reinterpret_cast<const char*>(part.data), part.outer, k_, pitch(), 0, outer_major_};
    const aligned_operand packed = packed_at(scratch, part.outer);
    enqueue_repack<scheme>(call, part, packed, survey);
    return packed;
  }

 private:
  [[nodiscard]] std::size_t pitch() const {
    return (outer_major_ ? whole_.k_stride : whole_.outer_stride) * sizeof(T);
  }

  /// A pitch has 40 bits in a bulk copy.
  [[nodiscard]] bool can_copy_in_place() const {
    const std::size_t step = outer_major_ ? whole_.outer_stride : whole_.k_stride;
    const std::size_t length =
        Design::copies_whole_words ? (outer_major_ ? whole_.outer : k_) * sizeof(T) : 0;
    return !scheme::cuts_values && step == 1 && pitch() != 0 && pitch() >> 40 == 0 &&
           (reinterpret_cast<std::uintptr_t>(whole_.data) | pitch() | length) % 16 == 0;
  }

  [[nodiscard]] aligned_operand packed_at(const char* scratch, std::size_t outer) const {
    aligned_operand packed{scratch, outer, k_, 0, 0, outer_major_};
    const std::size_t bytes = packed.length() * sizeof(typename scheme::stored);
    packed.pitch = round_up(bytes, bytes >= std::size_t{4} * line_bytes ? line_bytes : 32);
    packed.plane_pitch = round_up(packed.lines() * packed.pitch, 256);
    return packed;
  }

  matmul_operand<T> whole_;
  std::size_t k_;
  bool outer_major_;
  bool in_place_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
