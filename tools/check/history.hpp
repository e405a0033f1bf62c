/// \file
/// The recent accesses to each word of an allocation, or to each smaller part once that is needed.
#pragma once

#include "stream_order.hpp"
#include "zeros.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit_tools {

/// Two accesses conflict if one is a write, or one is a read and the other a flag's write.
enum class role : std::uint8_t { read, write, flag_read, flag_write };

struct record {
  static constexpr int time_bits = 36;

  moment time : time_bits;  ///< 0 in an empty record.
  std::uint64_t rank : 10;
  std::uint64_t site : 16;
  role as : 2;

  [[nodiscard]] bool is_write() const { return as == role::write || as == role::flag_write; }
  [[nodiscard]] bool is_flag() const { return as == role::flag_read || as == role::flag_write; }
};
static_assert(sizeof(record) == 8);

class history {
  std::size_t bytes_;
  unsigned shift_ = 2;

 public:
  explicit history(std::size_t bytes) : bytes_(bytes) {}

  /// For each cell: the last plain write, an early access of another role, and the access whose
  /// thread is farthest from that one's (see `distance`).
  zeros<record> last_write{cells()}, early{cells()}, far{cells()};
  bool has_others = false, has_far = false;

  /// The half-open range of cells that an access covers. Cells are split first if it needs that.
  std::pair<std::size_t, std::size_t> cells_of(std::size_t offset, std::size_t bytes) {
    const std::size_t end = offset + bytes, edges = offset | (end == bytes_ ? 0 : end);
    if (edges % cell_bytes() != 0) refine(static_cast<unsigned>(std::countr_zero(edges)));
    return {offset >> shift_, (end + cell_bytes() - 1) >> shift_};
  }

  [[nodiscard]] std::size_t cell_bytes() const { return std::size_t{1} << shift_; }

 private:
  [[nodiscard]] std::size_t cells() const { return (bytes_ >> shift_) + 1; }

  void refine(unsigned shift) {
    const unsigned finer = std::exchange(shift_, shift) - shift;
    for (zeros<record>* records : {&last_write, &early, &far}) {
      zeros<record> made(cells());
      for (std::size_t i = 0; i < cells(); ++i) {
        if ((*records)[i >> finer].time != 0) made[i] = (*records)[i >> finer];
      }
      *records = std::move(made);
    }
  }
};

}  // namespace gpukit_tools
