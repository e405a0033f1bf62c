// Elements can be a struct of your own, and the output can have another type than the input.
#include <gpukit/gpukit.hpp>

#include <cstdint>

#include "example.hpp"

namespace gk = gpukit;

// Three bytes with no padding: an array of these is an interleaved RGB image.
struct rgb {
  std::uint8_t r, g, b;
};

// A GPUKIT_FN function runs on the device and on the host.
GPUKIT_FN std::uint8_t to_grey(rgb pixel) {
  const float r = pixel.r, g = pixel.g, b = pixel.b;
  return static_cast<std::uint8_t>(0.299f * r + 0.587f * g + 0.114f * b);
}

std::vector<rgb> random_image(int pixels) {
  const auto bytes = example::random_values<std::uint8_t>(3 * pixels, 0, 255);
  std::vector<rgb> image;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    image.push_back({.r = bytes[i], .g = bytes[i + 1], .b = bytes[i + 2]});
  }
  return image;
}

void exercise(int width) {
  const int height = (width * 9 + 15) / 16;
  const std::vector<rgb> image = random_image(width * height);
  std::vector<std::uint8_t> grey(image.size());

  gk::transform(image, grey, [] GPUKIT_FN(rgb pixel) { return to_grey(pixel); });

  // A GPU fuses each multiply with its add, which moves a few colours across a whole number.
  example::check_each("grey, within 1", grey, [&](auto i) { return to_grey(image[i]); }, 1);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Turn a 16:9 RGB image grey",
                       .size_is = "pixels across",
                       .size = 1920,
                       .max_size = 16'384});
}
