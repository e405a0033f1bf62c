/// \file
/// A tensor on the host that plain loops work on, for the library's results to be compared with.
#pragma once

#include "support/checks.hpp"
#include "support/data.hpp"

#include <array>
#include <cstddef>
#include <vector>

namespace test {

using indices = std::vector<std::ptrdiff_t>;

/// Calls `visit(index)` for every index of `extents`, row after row.
template <class Visit>
void each_index(const indices& extents, const Visit& visit) {
  std::ptrdiff_t count = 1;
  for (const std::ptrdiff_t extent : extents) count *= extent;
  indices index(extents.size());
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    visit(index);
    for (std::size_t axis = extents.size(); axis-- > 0;) {
      if (++index[axis] != extents[axis]) break;
      index[axis] = 0;
    }
  }
}

template <class T>
struct plain_tensor {
  indices extents;
  std::vector<T> values;

  /// The tensor of `element(index)`.
  template <class Element>
  static plain_tensor of(const indices& shape, const Element& element) {
    plain_tensor made{shape, {}};
    each_index(shape, [&](const indices& index) { made.values.push_back(element(index)); });
    return made;
  }

  static plain_tensor drawn(const indices& shape, random_source& random) {
    return of(shape, [&](const indices& /*index*/) { return random.value<T>(); });
  }

  /// Where `index` falls. It broadcasts: the last indices count, and not along an extent of 1.
  [[nodiscard]] std::size_t place(const indices& index) const {
    std::ptrdiff_t flat = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const std::ptrdiff_t own = index[index.size() - extents.size() + axis];
      flat = flat * extents[axis] + (extents[axis] == 1 ? 0 : own);
    }
    return static_cast<std::size_t>(flat);
  }

  T operator[](const indices& index) const { return values[place(index)]; }

  template <std::size_t Rank>
  [[nodiscard]] std::array<std::size_t, Rank> shape() const {
    std::array<std::size_t, Rank> own{};
    for (std::size_t axis = 0; axis < Rank; ++axis)
      own[axis] = static_cast<std::size_t>(extents[axis]);
    return own;
  }

  template <int Rank>
  [[nodiscard]] gk::device_tensor<T, Rank> on_device() const {
    return {shape<Rank>(), values};
  }

  /// Each result starts as `first`, and becomes `step(result, element)` for each of its elements in
  /// turn. Bit k of `axes` folds axis k, which keeps an extent of 1.
  template <class Total, class Step>
  [[nodiscard]] plain_tensor<Total> folded(unsigned axes, Total first, const Step& step) const {
    indices kept = extents;
    for (std::size_t axis = 0; axis < kept.size(); ++axis) {
      if ((axes >> axis & 1) != 0) kept[axis] = 1;
    }
    auto totals = plain_tensor<Total>::of(kept, [&](const indices& /*index*/) { return first; });
    std::size_t next = 0;
    each_index(extents, [&](const indices& index) {
      Total& total = totals.values[totals.place(index)];
      total = step(total, values[next++]);
    });
    return totals;
  }
};

template <class Tensor>
indices extents_of(const Tensor& tensor) {
  const auto own = tensor.shape();
  return {own.begin(), own.end()};
}

/// 0, 1, 2 and so on, row after row.
template <int Rank>
gk::device_tensor<int, Rank> counted(const std::array<std::size_t, Rank>& extents) {
  std::size_t size = 1;
  for (const std::size_t extent : extents) size *= extent;
  return {extents, counting(size)};
}

}  // namespace test

/// The first argument, any gpukit tensor, has the shape and the bits of the second, a plain_tensor.
#define CHECK_TENSOR(actual, ...)                     \
  [&](const auto& found, const auto& wanted) {        \
    CHECK(test::extents_of(found) == wanted.extents); \
    CHECK_ELEMENTS(found, wanted.values);             \
  }(actual, __VA_ARGS__)
