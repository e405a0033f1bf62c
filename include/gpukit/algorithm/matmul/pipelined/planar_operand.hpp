/// \file
/// An operand as a pipelined kernel copies it, and what each kernel asks of one.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The bytes of k, or of rows or columns, in each line of a tile in shared memory.
inline constexpr unsigned line_bytes = 128;

/// Which way an operand's contiguous lines may run.
enum class directions : std::uint8_t { along_k, across_k, either };

/// What an operand's address and pitches must be multiples of.
enum class line_alignment : std::uint8_t {
  element,
  word,            ///< 16 bytes.
  word_and_length  ///< 16 bytes, as must the length of a line.
};

/// What a pipelined kernel requires of its operands. One that does not match is repacked.
struct operand_needs {
  directions of[2] = {};  ///< Both arrays are indexed by matrix_role.
  line_alignment alignment[2] = {};
  unsigned stored_bytes = 0;
  unsigned planes = 1;
  bool cuts_values = false;  ///< Each value becomes several pieces, one in each plane.
  unsigned reals = 1;        ///< 2 for a complex product, which is multiplied as a real one.
};

/// Planes of lines of real numbers. Pitches count bytes. Each matrix of a batch has its planes one
/// after another, and a repacked line is padded with zeros to at least a multiple of 16 bytes.
struct planar_operand {
  const char* data;
  std::size_t outer, k;
  std::size_t pitch, plane_pitch, planes;
  bool outer_major;
  unsigned zeros_in_line = 0;  ///< These follow each repacked line,
  unsigned zero_lines = 0;     ///< and these each repacked plane.

  [[nodiscard]] GPUKIT_FN std::size_t lines() const { return outer_major ? k : outer; }
  [[nodiscard]] GPUKIT_FN std::size_t length() const { return outer_major ? outer : k; }
  [[nodiscard]] GPUKIT_FN std::size_t padded_lines() const { return lines() + zero_lines; }
  [[nodiscard]] GPUKIT_FN std::size_t padded_length() const { return length() + zeros_in_line; }

  /// The largest power of two, up to 16, of which every line starts on a multiple.
  [[nodiscard]] GPUKIT_FN unsigned alignment() const {
    const auto bits =
        static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(data) | pitch | plane_pitch | 16);
    return bits & (0 - bits);
  }
};

/// The range of an operand's magnitudes, which repacking records. It starts as zeros.
struct operand_magnitudes {
  unsigned largest;
  unsigned negated_smallest;  ///< Of those that are not zero.
};

struct product_magnitudes {
  operand_magnitudes of[2];
  unsigned can_split;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
