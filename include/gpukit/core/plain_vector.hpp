/// \file
/// A growing array for the library's own lists of trivially copyable things.
///
/// Each `std::vector` type that an inline function names is instantiated in all three of nvcc's
/// passes, used or not. Those took a seventh of the time to compile a small program.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <new>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The part of a plain_vector that is the same for every type. Its sizes count bytes.
class plain_bytes {
 public:
  plain_bytes() = default;
  plain_bytes(const plain_bytes& other) { insert(0, other.data_, other.size_); }
  plain_bytes(plain_bytes&& other) noexcept { swap(other); }
  plain_bytes& operator=(plain_bytes other) noexcept {
    swap(other);
    return *this;
  }
  // Most of a call's lists stay empty or are moved from, so the test saves a call to the allocator.
  ~plain_bytes() {
    if (data_ != nullptr) ::operator delete(data_);
  }

  [[gnu::noinline]] void reserve(std::size_t bytes) {
    if (bytes <= capacity_) return;
    bytes = larger(bytes, 2 * capacity_);
    auto* const fresh = static_cast<char*>(::operator new(bytes));
    if (size_ != 0) std::memcpy(fresh, data_, size_);
    ::operator delete(std::exchange(data_, fresh));
    capacity_ = bytes;
  }

  /// Inserts a copy of `from`, which must lie elsewhere, at `offset`. A null `from` inserts zeros.
  [[gnu::noinline]] void insert(std::size_t offset, const void* from, std::size_t bytes) {
    if (bytes == 0) return;
    reserve(size_ + bytes);
    if (offset != size_) std::memmove(data_ + offset + bytes, data_ + offset, size_ - offset);
    from != nullptr ? std::memcpy(data_ + offset, from, bytes)
                    : std::memset(data_ + offset, 0, bytes);
    size_ += bytes;
  }

  void shrink_to(std::size_t bytes) noexcept { size_ = bytes; }
  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  void swap(plain_bytes& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// A `std::vector` of trivially copyable `T`. An added value must not be one of its own elements.
template <class T>
class plain_vector {
 public:
  plain_vector() = default;
  /// `count` elements of all zero bits.
  explicit plain_vector(std::size_t count) { bytes_.insert(0, nullptr, count * element_bytes); }
  plain_vector(std::initializer_list<T> values) { append(values.begin(), values.size()); }

  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size() / element_bytes; }
  [[nodiscard]] bool empty() const noexcept { return bytes_.size() == 0; }
  [[nodiscard]] T* data() noexcept { return static_cast<T*>(bytes_.data()); }
  [[nodiscard]] const T* data() const noexcept { return static_cast<const T*>(bytes_.data()); }
  [[nodiscard]] T* begin() noexcept { return data(); }
  [[nodiscard]] const T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() noexcept { return data() + size(); }
  [[nodiscard]] const T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t i) noexcept { return data()[i]; }
  const T& operator[](std::size_t i) const noexcept { return data()[i]; }
  [[nodiscard]] T& back() noexcept { return end()[-1]; }
  [[nodiscard]] const T& back() const noexcept { return end()[-1]; }

  void reserve(std::size_t count) { bytes_.reserve(count * element_bytes); }
  void insert(std::size_t place, const T& value) {
    bytes_.insert(place * element_bytes, static_cast<const void*>(&value), element_bytes);
  }
  void append(const T* values, std::size_t count) {
    bytes_.insert(bytes_.size(), static_cast<const void*>(values), count * element_bytes);
  }
  void push_back(const T& value) { append(&value, 1); }
  void clear() noexcept { bytes_.shrink_to(0); }

  template <class Test>
  void erase_if(Test test) {
    std::size_t kept = 0;
    for (const T& value : *this) {
      if (!test(value)) data()[kept++] = value;
    }
    bytes_.shrink_to(kept * element_bytes);
  }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): `T` may be a pointer
  static constexpr std::size_t element_bytes = sizeof(T);
  plain_bytes bytes_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
