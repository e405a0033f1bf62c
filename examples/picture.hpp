// The picture that an example works on: the user's file, or with none a made-up one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>

#include "example.hpp"
#include "image_file.hpp"

namespace example {

// A light disc on a dark ground, with noise.
inline image make_image(int side) {
  image disc{.width = side, .height = side, .pixels = {}};
  const auto noise = random_values<int>(3 * side * side, 0, 100);
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side - side / 2, y = i / side - side / 2;
    const int base = x * x + y * y < side * side / 9 ? 140 : 20;
    const auto channel = [&](int c) { return static_cast<std::uint8_t>(base + noise[3 * i + c]); };
    disc.pixels.push_back({.r = channel(0), .g = channel(1), .b = channel(2)});
  }
  return disc;
}

inline image chosen_image(int side, const std::string& path) {
  image photo = path.empty() ? make_image(side) : read_image(path);
  if (photo.scaled_from != 0) {
    std::cout << "  scaled its 16-bit values from 0.." << photo.scaled_from << " to 0..255\n";
  }
  return photo;
}

// What the names of the pictures made from it start with.
inline std::string stem_of(const std::string& path) {
  return path.empty() ? "disc" : std::filesystem::path(path).stem().string();
}

}  // namespace example
