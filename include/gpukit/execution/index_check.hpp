/// \file
/// Lets a kernel report an index that is out of range, instead of following it.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/mailbox.hpp>
#include <gpukit/runtime/recording.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Use as `static_assert(valid_indices<T>())`, to fail with a clear message.
template <class T>
constexpr bool valid_indices() {
  static_assert(integer<T>, "gpukit: indices must be integers");
  return true;
}

/// The operand that checks indices into `size` elements for the function `user`.
inline operand index_report(const char* user, std::size_t size) {
  return {.memory = fresh_region<char>(vector_shape(size)),
          .order = visiting::at_random,
          .kind = operand_kind::report,
          .checked_for = user};
}

/// Checks indices in a kernel, and reports one that is out of range to an index_check.
struct index_guard {
  std::size_t size;
  std::uint64_t* report;  ///< A flag, and one of the bad indices.

  /// From the region that an operation gives for an index_report().
  static index_guard of(const region& r) { return {r.size(), r.data_as<std::uint64_t>()}; }

  template <integer I>
  __device__ GPUKIT_INLINE bool admits(I index) const {
    if (static_cast<std::size_t>(index) < size) return true;
    backend::publish(report + 1, static_cast<std::uint64_t>(index));
    backend::publish(report, 1);
    return false;
  }
};

/// Throws on the host what an index_guard reported. A graph keeps it, and checks after each run.
class index_check : public retained_resource {
 public:
  index_check(const char* user, std::size_t size, source_location caller)
      : box_(2, caller), user_(user), size_(size) {}

  [[nodiscard]] char* report() const { return reinterpret_cast<char*>(box_.words()); }

  /// Call once the kernel has finished.
  void verify(source_location caller) override {
    if (__atomic_exchange_n(box_.words(), 0, __ATOMIC_ACQUIRE) == 0) return;
    throw kernel_fault(text({user_, " met index ", static_cast<std::int64_t>(box_.words()[1]),
                             ", which is out of range: it must be from 0 and below ", size_}),
                       false, caller);
  }

 private:
  mailbox box_;
  const char* user_;
  std::size_t size_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
