#include "image_file.hpp"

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

image read_image(const std::string& path) {
  image result;
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load(path.c_str(), &result.width, &result.height, nullptr, 3), stbi_image_free);
  if (!bytes) {
    const char* reason = stbi_failure_reason();
    throw std::runtime_error("cannot read \"" + path +
                             "\" as a PNG or JPEG: " + (reason ? reason : "it is corrupt"));
  }
  result.pixels.resize(static_cast<std::size_t>(result.width) * result.height);
  std::memcpy(result.pixels.data(), bytes.get(), result.pixels.size() * sizeof(rgb));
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
