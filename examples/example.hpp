// What the examples share: the command line, test data, and checking answers. None of it is
// needed to use gpukit.
#pragma once

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>
#include <optional>
#include <random>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace example {

// No example may take this much managed memory, at any size: paging it can stall a shared card.
constexpr std::size_t managed_limit = std::size_t{256} << 20;

// An example's description, and what --size means for it.
struct about {
  std::string_view title;
  std::string_view size_is = "elements";
  int size = 1'000'000;
  int cpu_size = size;  // the default on the CPU back end, where `size` may take too long
  int max_size = 100'000'000;

  [[nodiscard]] int default_size() const { return gpukit::backend_name == "cpu" ? cpu_size : size; }
};

// `n` whole numbers from `low` to `high`. Each call gives other numbers, and each run the same.
template <class T>
std::vector<T> random_values(int n, int low, int high) {
  static std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed)
  std::uniform_int_distribution<int> draw(low, high);
  std::vector<T> values(n);
  for (T& value : values) value = static_cast<T>(draw(engine));
  return values;
}

// Throws unless `actual` is within `tolerance` of `expected`.
inline void require_near(std::string_view what, double actual, double expected, double tolerance) {
  if (std::abs(actual - expected) <= tolerance) return;
  std::ostringstream message;
  message.precision(10);
  message << what << " is " << actual << ", but should be " << expected;
  throw std::runtime_error(message.str());
}

// Checks one value, and prints it.
template <class T, class U>
void check(std::string_view what, T actual, U expected, double tolerance = 0) {
  require_near(what, static_cast<double>(actual), static_cast<double>(expected), tolerance);
  std::cout << "  ok  " << what << " = " << actual << '\n';
}

// Checks each element of a host range against the plain loop's `expected(i)`.
template <class Range, class Loop>
void check_each(std::string_view what, const Range& actual, Loop expected, double tolerance = 0) {
  std::size_t i = 0;
  for (const auto& element : actual) {
    const auto value = static_cast<double>(element);
    const auto wanted = static_cast<double>(expected(i));
    if (!(std::abs(value - wanted) <= tolerance)) {
      std::ostringstream name;
      name << what << ": element " << i;
      require_near(name.str(), value, wanted, tolerance);
    }
    ++i;
  }
  if (i == 0) throw std::runtime_error(std::string(what) + " has no elements");
  std::cout << "  ok  " << what << " (" << i << " checked)\n";
}

// The size that the command line asks for, or nothing for --help. One file name goes to `file`,
// unless that is null. Throws std::invalid_argument.
inline std::optional<int> parse(std::span<char*> arguments, const about& info, std::string* file) {
  int size = info.default_size();
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string option = arguments[i];
    if (option == "--help") return std::nullopt;
    if (file && !option.empty() && !option.starts_with('-')) {
      if (!file->empty()) throw std::invalid_argument("it takes only one file");
      *file = option;
      continue;
    }
    if (option != "--size") throw std::invalid_argument("unknown option \"" + option + '"');
    if (++i == arguments.size()) throw std::invalid_argument("--size needs a value");

    const std::string value = arguments[i];
    const char* last = value.data() + value.size();
    const auto [end, status] = std::from_chars(value.data(), last, size);
    if (status != std::errc{} || end != last || size < 1 || size > info.max_size) {
      throw std::invalid_argument("--size takes a whole number from 1 to " +
                                  std::to_string(info.max_size) + ", not \"" + value + '"');
    }
  }
  return size;
}

// Calls `body(size)`, or `body(size, file)` if it takes a file name, which is empty if none was
// given. Returns the exit code: 0, 1 if it threw, or 2 for a bad command line.
template <class Body>
int run(int argc, char** argv, Body body, const about& info) {
  constexpr bool takes_file = std::is_invocable_v<Body, int, std::string>;
  std::string file;
  std::optional<int> size;
  try {
    size = parse({argv, argv + argc}, info, takes_file ? &file : nullptr);
  } catch (const std::invalid_argument& error) {
    std::cerr << argv[0] << ": " << error.what() << ". Try --help.\n";
    return 2;
  }

  std::cout << info.title << '\n';
  if (!size) {
    std::cout << "Usage: " << argv[0] << " [--size N] [--help]" << (takes_file ? " [FILE]\n" : "\n")
              << "  --size N  " << info.size_is << ", from 1 to " << info.max_size << " (default "
              << info.default_size() << ")\n";
    return 0;
  }

  try {
    const gpukit::device_info& device = gpukit::current_device();
    std::cout.precision(7);
    std::cout << "  " << gpukit::backend_name << " back end on " << device.name << ", "
              << (file.empty() ? std::to_string(*size) + ' ' + std::string(info.size_is) : file);
    if (*size == info.default_size() && *size != info.size) {
      std::cout << " (reduced from " << info.size << " for the CPU)";
    }
    std::cout << '\n';

    gpukit::synchronize();  // starts the device's context, which is no part of the time
    const auto start = std::chrono::steady_clock::now();
    if constexpr (takes_file) {
      body(*size, file);
    } else {
      body(*size);
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << "  took " << std::to_string(elapsed.count()) << " s with its checks, and at most "
              << gpukit::memory_stats().peak_bytes << " bytes of gpukit's device memory\n";
  } catch (const std::exception& error) {
    std::cerr << "Failed: " << error.what() << '\n';
    return 1;
  }
  std::cout << "Passed\n";
  return 0;
}

}  // namespace example
