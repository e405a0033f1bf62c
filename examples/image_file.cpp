#include "image_file.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <stdexcept>

#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>

namespace example {
namespace {

// Calls one of stb's loaders for three samples a pixel, and sets the size of `result`.
template <class Load>
auto read_samples(Load load, const std::string& path, image& result) {
  auto* const first = load(path.c_str(), &result.width, &result.height, nullptr, 3);
  const std::unique_ptr<void, void (*)(void*)> owner(first, stbi_image_free);
  if (!first) {
    const char* reason = stbi_failure_reason();
    throw std::runtime_error("cannot read \"" + path +
                             "\" as a PNG or JPEG: " + (reason ? reason : "it is corrupt"));
  }
  return std::vector(first, first + std::size_t{3} * result.width * result.height);
}

}  // namespace

image read_image(const std::string& path) {
  image result;
  std::vector<std::uint8_t> bytes;
  if (stbi_is_16_bit(path.c_str()) != 0) {
    // A camera or scanner often fills only the low 10 or 12 bits, so the high byte is nearly black.
    const std::vector<std::uint16_t> samples = read_samples(stbi_load_16, path, result);
    const int brightest = std::max<int>(std::ranges::max(samples), 1);
    bytes.reserve(samples.size());
    for (const int sample : samples) {
      bytes.push_back(static_cast<std::uint8_t>((sample * 255 + brightest / 2) / brightest));
    }
    result.scaled_from = brightest;
  } else {
    bytes = read_samples(stbi_load, path, result);
  }
  result.pixels.resize(bytes.size() / sizeof(rgb));
  std::memcpy(result.pixels.data(), bytes.data(), bytes.size());
  return result;
}

// Through a stream, because stbi_write_png does not notice a full disk.
void write_png(const std::string& path, int width, int height,
               const std::vector<std::uint8_t>& grey) {
  std::ofstream file(path, std::ios::binary);
  const auto write = [](void* stream, void* bytes, int size) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(write, &file, width, height, 1, grey.data(), width) == 0 ||
      !file.flush()) {
    throw std::runtime_error("cannot write \"" + path + '"');
  }
}

}  // namespace example
