// When each output depends on one input, transform() takes the loop's body and writes the kernel.
#include <gpukit/gpukit.hpp>

#include <cstdint>

#include "example.hpp"

namespace gk = gpukit;

void exercise(int width) {
  const int height = (width * 9 + 15) / 16;
  const auto image = example::random_values<std::uint8_t>(width * height, 0, 255);
  std::vector<std::uint8_t> mask(image.size());

  // GPUKIT_FN lets a lambda run on the device.
  gk::transform(image, mask,
                [] GPUKIT_FN(std::uint8_t pixel) -> std::uint8_t { return pixel > 128 ? 255 : 0; });

  example::check_each("threshold", mask, [&](auto i) { return image[i] > 128 ? 255 : 0; });
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Threshold a 16:9 image",
                       .size_is = "pixels across",
                       .size = 1920,
                       .max_size = 16'384});
}
