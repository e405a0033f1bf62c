/// \file
/// Other ways to index a region's elements: with axes moved, cut, repeated, merged or regrouped.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <initializer_list>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A slice, permutation, reversal or broadcast. It applies to any region of the shape that it was
/// made for, which is how it reaches the leaves of an expression.
struct reindexing {
  shape dims;
  int source[max_rank] = {};           ///< The old axis that each new one runs along,
  std::ptrdiff_t step[max_rank] = {};  ///< and how many places at a time. 0 repeats an element.
  std::size_t start[max_rank] = {};    ///< The first index along each old axis.

  void append(std::size_t extent, int old_axis, std::ptrdiff_t its_step = 1) {
    source[dims.rank] = old_axis;
    step[dims.rank] = its_step;
    dims.append(extent);
  }

  [[nodiscard, gnu::noinline]] region of(const region& old) const {
    region r = old;
    for (int axis = 0; axis < old.dims.rank && dims.size() != 0; ++axis) {
      r.advance(axis, start[axis]);
    }
    r.dims = dims;
    for (int axis = 0; axis < max_rank; ++axis) {
      r.strides[axis] =
          strides_along(old.strides[source[axis]], static_cast<std::size_t>(step[axis]));
    }
    return r;
  }
};

/// Repeats the elements of the shape `from` to fill `to`. can_broadcast() must hold.
inline reindexing broadcasting(const shape& from, const shape& to) {
  reindexing how;
  for (int axis = 0; axis < to.rank; ++axis) {
    const int old = axis - (to.rank - from.rank);
    how.append(to[axis], larger(old, 0), old >= 0 && from[old] == to[axis] ? 1 : 0);
  }
  return how;
}

/// Runs backwards along the axes in `flipped`, and leaves the others as they are.
inline reindexing reversal(const shape& from, axis_set flipped) {
  reindexing how;
  for (int axis = 0; axis < from.rank; ++axis) {
    how.append(from[axis], axis, has_axis(flipped, axis) ? -1 : 1);
    if (has_axis(flipped, axis)) how.start[axis] = from[axis] - 1;
  }
  return how;
}

/// Puts `r`'s axes in the order that they have in memory, the longest stride first. Axes of extent
/// 1 or stride 0 go before all. With `rising`, it also reverses those with negative strides.
[[gnu::noinline]] inline reindexing memory_order(const region& r, bool rising = true) {
  const auto reach = [&](int axis) {
    return r.dims[axis] == 1 ? SIZE_MAX : distance_of(r.strides[axis]) - 1;
  };
  reindexing how;
  for (axis_set taken = 0; how.dims.rank < r.dims.rank;) {
    int next = -1;
    for (int axis = 0; axis < r.dims.rank; ++axis) {
      if (!has_axis(taken, axis) && (next < 0 || reach(axis) > reach(next))) next = axis;
    }
    const bool flips = rising && r.strides[next] < 0;
    how.append(r.dims[next], next, flips ? -1 : 1);
    if (flips) how.start[next] = r.dims[next] - 1;
    taken |= 1U << next;
  }
  return how;
}

/// Gives regions of one shape the fewest axes, at least one, that list their elements in the same
/// order.
[[gnu::noinline]] inline void merge_axes(std::initializer_list<region*> regions) {
  const shape old = (*regions.begin())->dims;
  shape dims;
  for (int axis = 0; axis < old.rank; ++axis) {
    if (old[axis] == 1) continue;
    bool joins = dims.rank != 0;
    for (const region* r : regions) {
      joins = joins && r->strides[dims.rank - 1] == strides_along(r->strides[axis], old[axis]);
    }
    if (!joins) dims.append(1);
    dims.extents[dims.rank - 1] *= old[axis];
    for (region* r : regions) r->strides[dims.rank - 1] = r->strides[axis];
  }
  for (region* r : regions) {
    r->dims = dims;
    if (dims.rank == 0) *r = r->by_rows(vector_shape(1));
  }
}

[[gnu::noinline]] inline region merged(region r) {
  merge_axes({&r});
  return r;
}

/// Gives `r` the shape `wanted`, of its size, keeping the order of its elements. False if no
/// strides can describe that, which never happens to a vector.
[[gnu::noinline]] inline bool try_reshape(region& r, const shape& wanted) {
  region result = r.by_rows(wanted);
  if (!r.contiguous()) {
    const region old = merged(r);
    int from = old.dims.rank - 1;
    std::size_t used = 1;  // The part of the old axis that the later new axes cover.
    for (int axis = wanted.rank; axis-- > 0;) {
      if (used == old.dims[from] && wanted[axis] != 1) {
        --from;
        used = 1;
      }
      result.strides[axis] = strides_along(old.strides[from], used);
      used *= wanted[axis];
      if (old.dims[from] % used != 0) return false;
    }
  }
  r = result;
  return true;
}

/// `r`, reshaped to `wanted` if that has more axes. shapes_match() must hold.
inline region shaped_as(region r, const shape& wanted) {
  if (r.dims.rank < wanted.rank) try_reshape(r, wanted);
  return r;
}

/// `r`'s distinct elements in the same order in memory, but from `elsewhere` on and without gaps.
[[gnu::noinline]] inline region packed_at(const region& r, void* elsewhere, memory_tag its_tag) {
  region packed = r.by_rows(r.dims);
  if (!r.contiguous()) {
    const reindexing order = memory_order(r);
    auto stride = static_cast<std::ptrdiff_t>(r.element_bytes);
    for (int place = r.dims.rank; place-- > 0;) {
      const int axis = order.source[place];
      if (r.dims[axis] == 1) continue;
      packed.strides[axis] = r.strides[axis] == 0 ? 0 : stride * order.step[place];
      if (r.strides[axis] != 0) stride = strides_along(stride, r.dims[axis]);
    }
  }
  const auto lowest = reinterpret_cast<std::uintptr_t>(elsewhere);
  return packed.moved_to(lowest + (packed.address() - packed.begin()), its_tag);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
