// What one step of the soak works with: its random numbers, what the threads share, and checks.
#pragma once

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace soak {

namespace gk = gpukit;

inline constexpr std::size_t threads = 8;
inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr bool on_gpu = gk::backend_name == "cuda";

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

template <class T, class U>
void require_equal(const std::string& what, T actual, U expected) {
  const auto is = static_cast<double>(actual), should_be = static_cast<double>(expected);
  if (is == should_be) return;
  std::ostringstream message;
  message.precision(17);
  message << what << " is " << is << ", but should be " << should_be;
  throw std::runtime_error(message.str());
}

// Requires `size` elements, of which number `i` is `expected(i)`.
template <class Range, class Loop>
void require_each(const std::string& what, const Range& actual, std::size_t size, Loop expected) {
  require_equal("the size of " + what, actual.size(), size);
  std::size_t i = 0;
  for (const auto& element : actual) {
    const auto wanted = expected(i);
    if (element != wanted) require_equal(what + '[' + std::to_string(i) + ']', element, wanted);
    ++i;
  }
}

template <class Range, class T>
void require_same(const std::string& what, const Range& actual, const std::vector<T>& expected) {
  require_each(what, actual, expected.size(), [&](std::size_t i) { return expected[i]; });
}

// Counts managed bytes, which gpukit's statistics do not tell from device memory.
class managed_account {
 public:
  static constexpr std::size_t limit = 256 * mebibyte;

  // Call before allocating, so that a step which would reach the limit fails instead.
  void take(std::size_t bytes) {
    const std::scoped_lock held(guard_);
    require(live_ + bytes < limit, "managed memory would reach 256 MiB");
    live_ += bytes;
    peak_ = std::max(peak_, live_);
  }

  void give_back(std::size_t bytes) {
    const std::scoped_lock held(guard_);
    live_ -= bytes;
  }

  std::size_t peak() {
    const std::scoped_lock held(guard_);
    return peak_;
  }

 private:
  std::mutex guard_;
  std::size_t live_ = 0, peak_ = 0;
};

// A buffer on its way to another thread. The work that fills it may still be queued.
struct parcel {
  std::string sender;
  gk::device_vector<int> buffer;
  gk::event filled;
  std::vector<int> expected;
};

class inbox {
 public:
  void put(parcel sent) {
    const std::scoped_lock held(guard_);
    parcels_.push_back(std::move(sent));
  }

  std::vector<parcel> take_all() {
    const std::scoped_lock held(guard_);
    return std::exchange(parcels_, {});
  }

 private:
  std::mutex guard_;
  std::vector<parcel> parcels_;
};

struct commons {
  std::array<gk::stream, 3> streams;
  std::array<inbox, threads> inboxes;
  managed_account managed;
};

// The three numbers that decide all of a step's choices.
struct step_id {
  std::uint32_t seed = 0, thread = 0, number = 0;

  [[nodiscard]] std::string as_options() const {
    return "--seed " + std::to_string(seed) + " --thread " + std::to_string(thread) + " --step " +
           std::to_string(number);
  }
};

class step {
 public:
  step(step_id which, commons& all) : id(which), shared(all), engine_(engine_for(which)) {}

  std::size_t between(std::size_t low, std::size_t high) {
    return low + engine_() % (high - low + 1);
  }

  // From 1 up, with each order of magnitude as likely as the next.
  std::size_t size(std::size_t most_bits = on_gpu ? 20 : 15) {
    return between(1, std::size_t{1} << between(0, most_bits));
  }

  int value(int most = 1000) { return static_cast<int>(between(0, 2 * most)) - most; }

  // Whole numbers, so that every sum is exact in any order.
  std::vector<int> values(std::size_t n, int most = 1000) {
    std::vector<int> drawn(n);
    for (int& one : drawn) one = value(most);
    return drawn;
  }

  step_id id;
  commons& shared;

 private:
  // The standard fixes both algorithms, so a seed means the same with every library.
  static std::mt19937 engine_for(step_id which) {
    std::seed_seq sequence{which.seed, which.thread, which.number};
    return std::mt19937(sequence);
  }

  std::mt19937 engine_;
};

}  // namespace soak
