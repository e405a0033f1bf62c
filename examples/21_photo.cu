// Turns a photo black and white, at the threshold that Otsu's method finds in its histogram.
#include <gpukit/gpukit.hpp>

#include <cstdint>

#include "example.hpp"
#include "picture.hpp"

namespace gk = gpukit;
using example::rgb;

GPUKIT_FN std::uint8_t to_grey(rgb pixel) {
  return static_cast<std::uint8_t>((299 * pixel.r + 587 * pixel.g + 114 * pixel.b) / 1000);
}

// The level that best parts the pixels at or below it from those above. With only 256 counts to
// look at, this is a job for the host.
int otsu_threshold(const std::vector<std::uint64_t>& histogram) {
  const std::vector<double> counts(histogram.begin(), histogram.end());
  double all = 0, all_sum = 0;
  for (int level = 0; level < 256; ++level) {
    all += counts[level];
    all_sum += counts[level] * level;
  }
  int threshold = 127;  // for a picture of one shade
  double dark = 0, dark_sum = 0, best = 0;
  for (int level = 0; level < 256; ++level) {
    dark += counts[level];
    dark_sum += counts[level] * level;
    if (dark == 0 || dark == all) continue;
    const double gap = (all_sum - dark_sum) / (all - dark) - dark_sum / dark;
    if (const double score = dark * (all - dark) * gap * gap; score > best) {
      best = score;
      threshold = level;
    }
  }
  return threshold;
}

void exercise(int side, const std::string& path) {
  const example::image photo = example::chosen_image(side, path);

  gk::device_vector<std::uint8_t> grey(photo.pixels.size(), gk::no_init);
  gk::transform(photo.pixels, grey, [] GPUKIT_FN(rgb pixel) { return to_grey(pixel); });
  const auto histogram = gk::histogram(grey, 256, 0, 256).to_host();
  const int threshold = otsu_threshold(histogram);
  const auto result = gk::cast<std::uint8_t>(gk::where(grey > threshold, 255, 0)).to_host();

  std::vector<std::uint64_t> counts(256);
  for (const rgb pixel : photo.pixels) ++counts[to_grey(pixel)];
  example::check_each("histogram", histogram, [&](auto level) { return counts[level]; });
  example::check_each("black and white", result,
                      [&](auto i) { return to_grey(photo.pixels[i]) > threshold ? 255 : 0; });

  const std::string stem = example::stem_of(path);
  example::write_png(stem + "_otsu.png", photo.width, photo.height, result);
  std::cout << "  wrote " << stem << "_otsu.png: " << std::ranges::count(result, 255) << " of "
            << result.size() << " pixels are above " << threshold << '\n';
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Threshold a PNG or JPEG photo, or with no FILE a made-up picture",
                       .size_is = "pixels across",
                       .size = 1024,
                       .max_size = 8192});
}
