/// \file
/// Checks that memory has been written before it is used.
///
/// A byte is unwritten if no observed access has written it, and it still holds the poison that it
/// began with. The poison tells of writes that are not observed, such as those of `scanf`.
#pragma once

#include "findings.hpp"
#include "zeros.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gpukit_tools {

inline constexpr mistake unwritten_read{
    "unwritten", "give it a value first: device, managed and shared memory do not start as zeros"};
inline constexpr mistake unwritten_copy{
    "unwritten_copy", "make the kernel write every element, or copy only those that it wrote"};

class written_bytes {
 public:
  explicit written_bytes(const allocation& memory)
      : memory_(memory),
        data_(reinterpret_cast<unsigned char*>(memory.start)),
        size_(memory.is_fresh ? memory.bytes : 0),
        bits_(size_ / 64) {
    forget(size_);
  }

  /// Makes the first `bytes` unwritten.
  void forget(std::size_t bytes) {
    bytes = std::min(bytes, size_);
    std::memset(data_, poison, bytes);
    std::fill_n(&bits_[0], bytes / 64 + 1, 0);
    store_widths_ = 0;
  }

  /// Marks bytes as written. All offsets here are from the allocation's start.
  void write(std::size_t offset, std::size_t bytes) {
    if (size_ == 0) return;
    if (bytes <= 8 && std::has_single_bit(bytes)) store_widths_ |= bytes;
    each_word(offset, bytes, [](std::uint64_t& word, std::uint64_t mask) { word |= mask; });
  }

  [[nodiscard]] bool is_whole(std::size_t offset, std::size_t bytes) const {
    bool is_written = true;
    if (size_ != 0) {
      each_word(offset, bytes, [&](std::uint64_t word, std::uint64_t mask) {
        is_written &= (word & mask) == mask;
      });
    }
    return is_written;
  }

  /// Whether one access would read nothing but unwritten bytes. They then become zeros, which is
  /// what `gpukit run` gives, and count as written.
  bool is_blank_read(std::size_t offset, std::size_t bytes) {
    for (std::size_t at = offset; at < offset + bytes; ++at) {
      if (is_written(at)) return bytes > longest_struct && fill_holes(offset, bytes) != none;
    }
    if (is_padding(offset)) return false;
    fill(offset, offset + bytes);
    return true;
  }

  static constexpr std::size_t none = SIZE_MAX;

  /// Zeroes the unwritten bytes that are not padding. Gives the offset of the first, or `none`.
  std::size_t fill_holes(std::size_t offset, std::size_t bytes) {
    std::size_t first = none;
    for (std::size_t at = offset, end = offset + bytes; at < end;) {
      const std::size_t start = at;
      while (at < end && !is_written(at)) ++at;
      if (at == start) {
        at += at % 64 == 0 && bits_[at / 64] == ~0ULL ? 64 : 1;
      } else if (!is_padding(start)) {
        first = std::min(first, start);
        fill(start, at);
      }
    }
    return first;
  }

  /// Copies the written state along with a device-to-device copy, which may move unwritten bytes.
  void take_from(written_bytes& source, std::size_t from, std::size_t to, std::size_t bytes) {
    if (source.is_whole(from, bytes) || size_ == 0) {
      write(to, bytes);
      return;
    }
    store_widths_ |= source.store_widths_;
    for (std::size_t i = 0; i < bytes; ++i) {
      const std::uint64_t bit = 1ULL << (to + i) % 64;
      std::uint64_t& word = bits_[(to + i) / 64];
      word = source.is_written(from + i) ? word | bit : word & ~bit;
    }
  }

 private:
  static constexpr unsigned char poison = 0xcd;

  /// A longer access is taken for the copy of an array, all of whose elements count.
  static constexpr std::size_t longest_struct = 256;

  template <class Visit>
  void each_word(std::size_t offset, std::size_t bytes, const Visit& visit) const {
    while (bytes != 0) {
      const std::size_t count = std::min(bytes, 64 - offset % 64);
      visit(bits_[offset / 64], ~0ULL >> (64 - count) << offset % 64);
      offset += count;
      bytes -= count;
    }
  }

  [[nodiscard]] bool is_marked(std::size_t at) const {
    return (bits_[at / 64] >> at % 64 & 1) != 0;
  }

  /// One changed byte marks its whole 4-byte word as written, since a value may contain 0xcd.
  bool is_written(std::size_t at) {
    if (is_marked(at)) return true;
    const std::size_t first = at / 4 * 4, end = std::min(first + 4, size_);
    for (std::size_t other = first; other < end; ++other) {
      if (data_[other] == poison || is_marked(other)) continue;
      bits_[first / 64] |= 0xfULL << first % 64;
      return true;
    }
    return false;
  }

  void fill(std::size_t start, std::size_t end) {
    std::memset(data_ + start, 0, end - start);
    each_word(start, end - start, [](std::uint64_t& word, std::uint64_t mask) { word |= mask; });
  }

  /// Whether the hole around `at` is one that a struct's alignment would leave.
  bool is_padding(std::size_t at) {
    const std::size_t known = memory_.widest_alignment, limit = std::max<std::size_t>(known, 16);
    std::size_t start = at, end = at;
    while (start != 0 && at - start < limit && !is_written(start - 1)) --start;
    while (end < size_ && end - at < limit && !is_written(end)) ++end;
    const std::size_t length = end - start, alignment = std::bit_ceil(length + 1);
    // No built-in type is aligned beyond 16 bytes, so this is the end of a struct with `alignas`.
    if (known > 16 && start != 0 && length < known && end % known == 0) return true;
    if (start == 0 || length >= 16 || end % alignment != 0) return false;
    if (!std::has_single_bit(store_widths_) && store_widths_ >= alignment) return true;
    // It may end a struct that is aligned beyond its members, like three floats in 16 bytes. Memory
    // that kernels see only as bytes may hold anything.
    if (known > 1 && known < 16) return false;
    if (end % 16 != 0 || !is_written(start - std::min(start, length + 1))) return false;
    const auto is_struct_size = [&](std::size_t size) {
      const std::size_t twin = start >= size ? start - size : start + size;
      if (2 * length >= size || end % size != 0) return false;
      return twin < size_ ? !is_written(twin) && is_written(twin - 1) : size == size_;
    };
    return std::ranges::any_of(std::initializer_list<std::size_t>{16, 32, 48, 64}, is_struct_size);
  }

  const allocation& memory_;
  unsigned char* data_;
  std::size_t size_;  ///< 0 if the memory was initialised.
  zeros<std::uint64_t> bits_;
  std::size_t store_widths_ = 0;  ///< A mask of the store sizes seen: 1, 2, 4 and 8 bytes.
};

inline void check_written(const access& made, written_bytes& state, findings& found) {
  const std::size_t offset = made.address - made.memory->start;
  const bool reads = !writes(made.kind) || made.kind == access_kind::atomic_update;
  if (reads && !state.is_whole(offset, made.bytes) && state.is_blank_read(offset, made.bytes))
    found.add(unwritten_read, made, "this uses memory that nothing has written");
  if (writes(made.kind)) state.write(offset, made.bytes);
}

inline void check_copy_to_host(access from, written_bytes& state, findings& found) {
  const std::size_t offset = from.address - from.memory->start;
  if (state.is_whole(offset, from.bytes)) return;
  const std::size_t hole = state.fill_holes(offset, from.bytes);
  if (hole == written_bytes::none) return;
  from.address = from.memory->start + hole;
  from.place = calls().here();
  found.add(unwritten_copy, from, "this copies memory that nothing has written to the host");
}

}  // namespace gpukit_tools
