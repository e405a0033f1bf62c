/// \file
/// Joins strings and numbers into a message, without the cost of including the stream headers.
#pragma once

#include <gpukit/core/config.hpp>

#include <concepts>
#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One piece of a message. It refers to a string, so it lives only inside a call's braces.
class text_part {
 public:
  text_part(const char* text) : text_(text) {}
  text_part(std::string_view text) : text_(text) {}
  text_part(const std::string& text) : text_(text) {}
  text_part(double value) : kind_(kind::real), real_(value) {}
  template <std::integral I>
  text_part(I value)
      : kind_(std::signed_integral<I> ? kind::signed_integer : kind::unsigned_integer),
        integer_(static_cast<unsigned long long>(value)) {}

  void append_to(std::string& out) const {
    char digits[32] = "";
    if (kind_ == kind::signed_integer) {
      std::snprintf(digits, sizeof digits, "%lld", static_cast<long long>(integer_));
    } else if (kind_ == kind::unsigned_integer) {
      std::snprintf(digits, sizeof digits, "%llu", integer_);
    } else if (kind_ == kind::real) {
      std::snprintf(digits, sizeof digits, "%.15g", real_);
    }
    out.append(text_).append(digits);
  }

 private:
  enum class kind : unsigned char { string, signed_integer, unsigned_integer, real };
  kind kind_ = kind::string;
  std::string_view text_;
  unsigned long long integer_ = 0;
  double real_ = 0;
};

using text_parts = std::initializer_list<text_part>;

[[gnu::noinline]] inline std::string text(text_parts parts) {
  std::string joined;
  for (const text_part& part : parts) part.append_to(joined);
  return joined;
}

/// "512 bytes", or "3145728 bytes (3.0 MiB)".
[[gnu::noinline]] inline std::string bytes_text(std::size_t bytes) {
  if (bytes < 1024) return text({bytes, " bytes"});
  const char* prefix = "KMGTPE";
  double scaled = static_cast<double>(bytes) / 1024;
  while (scaled >= 1024) {
    scaled /= 1024;
    ++prefix;
  }
  char rounded[32];
  std::snprintf(rounded, sizeof rounded, "%.1f %ciB", scaled, *prefix);
  return text({bytes, " bytes (", rounded, ")"});
}

[[gnu::noinline]] inline std::string address_text(const volatile void* address) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%p", const_cast<const void*>(address));
  return digits;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
