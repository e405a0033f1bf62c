/// \file
/// Draws the addresses of one request as SVG.
#pragma once

#include "counters.hpp"

#include <gpukit/core/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace gpukit_tools {

/// The lanes are a row of boxes, and a line leads from each to its bytes below.
class request_picture {
 public:
  explicit request_picture(const request& one) {
    for (unsigned lane = 0; lane < 32; ++lane) {
      box(lane * pitch + 1.0, 1, pitch - 2, row_height,
          (one.lanes >> lane & 1) != 0 ? "lane" : "idle");
      label((lane + 0.5) * pitch, 14, lane);
    }
    is_shared(one.first.kind) && !is_atomic(one.first.kind) ? draw_banks(one) : draw_sectors(one);
  }

  [[nodiscard]] std::string svg() const {
    return gpukit::detail::text({R"(<svg role="img" viewBox="0 0 )", 32 * pitch, " ", bottom_,
                                 "\">", lines_, shapes_, "</svg>"});
  }

  static const char* caption(const request& one) {
    if (is_shared(one.first.kind) && !is_atomic(one.first.kind))
      return "The lanes of the worst warp, and the 32 banks. A bank gives one word at a time, so a "
             "pile is a conflict.";
    return "The lanes of the worst warp, and the 32-byte sectors that they touch, in order. Only "
           "the dark bytes are used.";
  }

 private:
  static constexpr double pitch = 28, row_height = 18, top = 80;

  void draw_sectors(const request& one) {
    const distinct_units sectors(one, ~0U, sector_bytes);
    const double slot = 32 * pitch / static_cast<double>(std::max<std::size_t>(sectors.size(), 8));
    const double byte = (slot - 4) / sector_bytes;
    for (std::size_t k = 0; k < sectors.size(); ++k)
      box(static_cast<double>(k) * slot + 2, top, slot - 4, row_height, "memory");
    gpukit_cpu::for_each_lane(one.lanes, [&](unsigned lane) {
      const std::uintptr_t address = one.addresses[lane];
      const auto sector = std::ranges::find(sectors, address / sector_bytes) - sectors.begin();
      const double x = static_cast<double>(sector) * slot + 2 +
                       static_cast<double>(address % sector_bytes) * byte;
      box(x, top, byte * one.first.bytes, row_height, "used");
      join(lane, x + byte * one.first.bytes / 2);
    });
  }

  void draw_banks(const request& one) {
    constexpr double word_height = 7;
    std::map<std::size_t, std::set<std::uintptr_t>> piles;
    gpukit_cpu::for_each_lane(one.lanes, [&](unsigned lane) {
      const std::uintptr_t first = one.addresses[lane] / bank_bytes;
      for (std::uintptr_t word = first; word * bank_bytes < one.addresses[lane] + one.first.bytes;
           ++word)
        piles[word % banks].insert(word);
      join(lane, (static_cast<double>(first % banks) + 0.5) * pitch);
    });
    for (unsigned bank = 0; bank < banks; ++bank) {
      box(bank * pitch + 1, top, pitch - 2, row_height, "memory");
      label((bank + 0.5) * pitch, top + 13, bank);
      for (unsigned k = 0; k < piles[bank].size(); ++k)
        box(bank * pitch + 1, top + row_height + 2 + k * word_height, pitch - 2, word_height - 1,
            "used");
    }
  }

  void box(double x, double y, double width, double height, const char* style) {
    shapes_ += gpukit::detail::text({"<rect class=\"", style, "\" x=\"", x, "\" y=\"", y,
                                     "\" width=\"", width, "\" height=\"", height, "\"/>"});
    bottom_ = std::max(bottom_, y + height + 1);
  }

  void label(double x, double y, unsigned number) {
    shapes_ += gpukit::detail::text({"<text x=\"", x, "\" y=\"", y, "\">", number, "</text>"});
  }

  void join(unsigned lane, double x) {
    lines_ += gpukit::detail::text(
        {"<path d=\"M", (lane + 0.5) * pitch, " ", row_height + 1, "L", x, " ", top, "\"/>"});
  }

  std::string lines_, shapes_;
  double bottom_ = 0;
};

}  // namespace gpukit_tools
