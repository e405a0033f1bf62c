/// \file
/// The generators of random words behind cuRAND's states. Like those states, they are plain data.
#pragma once

#include <cstdint>

/// \cond
namespace gpukit_cpu {

/// Hands out the two numbers of a pair in turn.
template <class Real>
struct spare_number {
  Real value;
  bool is_held;

  template <class MakePair>
  Real next(const MakePair& make_pair) {
    is_held = !is_held;
    if (!is_held) return value;
    const auto pair = make_pair();
    value = pair.y;
    return pair.x;
  }
};

struct normal_spares {
  spare_number<float> floats;
  spare_number<double> doubles;
};

/// Marsaglia's xorshift of five words, plus a counter. Its subsequences are 2^67 words apart.
struct xorwow : normal_spares {
  static constexpr std::uint32_t counter_step = 362437;
  std::uint32_t words[5];
  std::uint32_t counter;

  void start(std::uint64_t seed);
  void skip(std::uint64_t subsequences, std::uint64_t count);

  std::uint32_t operator()() {
    const std::uint32_t oldest = words[0] ^ words[0] >> 2;
    for (int i = 0; i < 4; ++i) words[i] = words[i + 1];
    words[4] ^= words[4] << 4 ^ oldest ^ oldest << 1;
    counter += counter_step;
    return words[4] + counter;
  }
};

struct philox_stream : normal_spares {
  std::uint64_t key, subsequence, position;
  std::uint32_t block[4];  ///< The one that `position` is in.

  void start(std::uint64_t seed) { *this = {}, key = seed; }
  void skip(std::uint64_t subsequences, std::uint64_t count);

  std::uint32_t operator()() {
    const std::uint32_t word = block[position % 4];
    if (++position % 4 == 0) skip(0, 0);
    return word;
  }
};

/// One dimension of Sobol's quasirandom sequence, in the order of the Gray code.
template <class Word>
struct sobol {
  static constexpr unsigned bits = 8 * sizeof(Word);
  Word directions[bits];
  Word index, point;

  void skip(std::uint64_t /*subsequences*/, std::uint64_t count) {
    const Word before = index ^ index >> 1;
    index += static_cast<Word>(count);
    for (Word changed = before ^ index ^ index >> 1; changed != 0; changed &= changed - 1)
      point ^= directions[__builtin_ctzll(changed)];
  }

  Word operator()() {
    const Word own = point;
    skip(0, 1);
    return own;
  }
};

constexpr unsigned sobol_dimensions = 20000;

/// The 64 directions of each dimension. Those of 32 bits are their high halves.
const unsigned long long* sobol_directions();

}  // namespace gpukit_cpu
/// \endcond
