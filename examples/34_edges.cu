// Blurs a photo by convolution, and finds its edges with Sobel's stencil.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "example.hpp"
#include "picture.hpp"

namespace gk = gpukit;
using example::rgb;
using plane = gk::device_tensor<float, 2>;

// The length of the gradient. `at(i, j)` is the pixel i rows down and j columns across.
struct sobel {
  template <class Pixels>
  GPUKIT_FN static float of(const Pixels& at) {
    const float down = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const float across =
        at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return std::sqrt(down * down + across * across);
  }
  GPUKIT_FN float operator()(const gk::window<float, 2>& w) const { return of(w); }
};

// The pixels around number `centre` of a picture on the host, for checking.
struct host_pixels {
  const float* values;
  int height, width, centre;

  GPUKIT_FN float operator()(int i, int j) const {
    const auto inside = [](int index, int extent) {
      if (index < 0) return 0;
      return index < extent ? index : extent - 1;
    };
    return values[inside(centre / width + i, height) * width + inside(centre % width + j, width)];
  }
};

void exercise(int side, const std::string& path) {
  const example::image photo = example::chosen_image(side, path);
  plane grey({photo.height, photo.width});
  gk::transform(photo.pixels, grey,
                [] GPUKIT_FN(rgb p) { return 0.299 * p.r + 0.587 * p.g + 0.114 * p.b; });

  const float binomial[5] = {1, 4, 6, 4, 1};
  const plane weights = gk::as_tensor(binomial, {5, 1}) * binomial / 256;
  const plane blurred = gk::convolve(grey, weights, gk::boundary::nearest);
  const plane edges = gk::stencil(blurred, sobel{}, gk::boundary::nearest);

  const std::vector<float> sharp = grey.to_host(), soft = blurred.to_host();
  const auto around = [&](const std::vector<float>& values, std::size_t i) {
    return host_pixels{values.data(), photo.height, photo.width, static_cast<int>(i)};
  };
  example::check_each(
      "blur", soft,
      [&](std::size_t i) {
        float sum = 0;
        for (int k = 0; k < 25; ++k)
          sum += binomial[k / 5] * binomial[k % 5] * around(sharp, i)(k / 5 - 2, k % 5 - 2);
        return sum / 256;
      },
      0.001);
  example::check_each(
      "edges", edges.to_host(), [&](std::size_t i) { return sobel::of(around(soft, i)); }, 0.001);

  const auto write = [&](const std::string& name, const plane& values) {
    example::write_png(name, photo.width, photo.height,
                       gk::saturate_cast<std::uint8_t>(values).to_host());
    std::cout << "  wrote " << name << '\n';
  };
  write(example::stem_of(path) + "_blur.png", blurred);
  write(example::stem_of(path) + "_edges.png", edges);
}

int main(int argc, char** argv) {
  return example::run(
      argc, argv, exercise,
      {.title = "Blur a PNG or JPEG photo and find its edges; with no FILE, of a made-up picture",
       .size_is = "pixels across",
       .size = 1024,
       .cpu_size = 256,
       .max_size = 8192});
}
