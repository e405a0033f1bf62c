/// \file
/// Shared ownership of a temporary, without the cost of including `<memory>`.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Keeps a `T` at one address for as long as any copy of this lives.
template <class T>
class shared {
 public:
  explicit shared(T value) : block_(new block{std::move(value), 1}) {}
  shared(const shared& other) noexcept : block_(other.block_) {
    __atomic_add_fetch(&block_->owners, 1, __ATOMIC_RELAXED);
  }
  shared& operator=(shared other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  // Out of line, or GCC warns of a use after free that the count rules out.
  [[gnu::noinline]] ~shared() {
    if (__atomic_sub_fetch(&block_->owners, 1, __ATOMIC_ACQ_REL) == 0) delete block_;
  }

  T& operator*() const noexcept { return block_->value; }

 private:
  struct block {
    T value;
    std::size_t owners;
  };
  block* block_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
