// Reads and writes pictures. Only image_file.cpp sees stb, which does the work.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace example {

struct rgb {
  std::uint8_t r, g, b;
};

struct image {
  int width = 0, height = 0;
  std::vector<rgb> pixels;  // row after row
  int scaled_from = 0;      // for a 16-bit file, the value that became 255
};

// Reads a PNG or JPEG as 8-bit colour, ignoring any alpha. A 16-bit file is scaled so that its
// brightest value becomes 255. Throws std::runtime_error.
image read_image(const std::string& path);

// Writes one byte a pixel as a grey PNG. Throws std::runtime_error.
void write_png(const std::string& path, int width, int height,
               const std::vector<std::uint8_t>& grey);

}  // namespace example
