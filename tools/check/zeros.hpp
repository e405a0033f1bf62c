/// \file
/// An array of zeros that takes memory only where it is written.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace gpukit_tools {

template <class T>
class zeros {
 public:
  explicit zeros(std::size_t count) : data_(static_cast<T*>(std::calloc(count + 1, sizeof(T)))) {
    if (data_ == nullptr) throw std::bad_alloc();
  }

  T& operator[](std::size_t i) const { return data_.get()[i]; }

 private:
  struct release {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, release> data_;
};

}  // namespace gpukit_tools
