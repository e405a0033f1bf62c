/// \file
/// The single-pass scan kernel. It needs no identity, and keeps the operands of its operator in
/// order.
///
/// A rule says what is scanned: it has a `total_type`, `lift(x, i)`, an `operator()` that joins two
/// totals, `is_exclusive`, and `output(total, i)`, which gets the total up to `i`, or before it if
/// exclusive.
#pragma once

#include <gpukit/algorithm/scan/look_back.hpp>
#include <gpukit/algorithm/scan/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One thread's packs. If `Whole`, all of them exist and are aligned; otherwise each element is
/// checked.
template <class Tile, class Rule, bool Whole>
class scan_share {
  using total_type = typename Rule::total_type;
  static constexpr unsigned length = Tile::length;

 public:
  __device__ GPUKIT_INLINE scan_share(const Rule& rule, std::size_t size)
      : rule_(rule),
        first_(blockIdx.x * Tile::elements + threadIdx.x / 32 * (Tile::packs * Tile::round) +
               lane() * length),
        left_(static_cast<unsigned>(
            size <= first_ ? 0 : smaller(size - first_, std::size_t{Tile::elements}))) {}

  /// Leaves each element's total from the start of the warp's stretch, and returns that of the
  /// stretch.
  template <class Reader>
  __device__ GPUKIT_INLINE total_type scan_stretch(const Reader& in) {
    GPUKIT_UNROLL for (unsigned p = 0; p < Tile::packs; ++p)
      load(in, p);
    auto carried = zero_bits<total_type>();
    GPUKIT_UNROLL for (unsigned p = 0; p < Tile::packs; ++p) {
      GPUKIT_UNROLL for (unsigned k = 1; k < length; ++k) {
        if (exists(p, k)) totals_[p][k] = rule_(totals_[p][k - 1], totals_[p][k]);
      }
      // Only a pack that is whole is followed by another, so only its total is used.
      total_type running = totals_[p][length - 1];
      const bool is_whole = exists(p, length - 1);
      GPUKIT_UNROLL for (unsigned distance = 1; distance < 32; distance *= 2) {
        const total_type earlier = from_lane_below(running, distance);
        if (lane() >= distance && is_whole) running = rule_(earlier, running);
      }
      if (p != 0 && is_whole) running = rule_(carried, running);
      total_type before = from_lane_below(running, 1);
      if (lane() == 0) before = carried;
      GPUKIT_UNROLL for (unsigned k = 0; k + 1 < length; ++k) {
        if ((p != 0 || lane() != 0) && exists(p, k)) totals_[p][k] = rule_(before, totals_[p][k]);
      }
      totals_[p][length - 1] = running;
      carried = from_lane<31>(running);
    }
    return carried;
  }

  /// `prefix` is the total of all before the stretch, if there is any.
  template <class T, class Layout>
  __device__ GPUKIT_INLINE void write(const Layout& out, const total_type& prefix,
                                      bool has_prefix) {
    total_type carried = prefix;
    GPUKIT_UNROLL for (unsigned p = 0; p < Tile::packs; ++p) {
      pack<total_type, length> totals = totals_[p];
      GPUKIT_UNROLL for (unsigned k = 0; k < length; ++k) {
        if (has_prefix && exists(p, k)) totals[k] = rule_(prefix, totals[k]);
      }
      if constexpr (Rule::is_exclusive) shift_up(totals, carried);
      store<T>(out, p, totals);
    }
  }

 private:
  __device__ static unsigned lane() { return threadIdx.x % 32; }
  [[nodiscard]] __device__ std::size_t index(unsigned p, unsigned k) const {
    return first_ + (p * Tile::round + k);
  }
  [[nodiscard]] __device__ bool exists(unsigned p, unsigned k) const {
    return Whole || p * Tile::round + k < left_;
  }

  /// Gives each element the total of the one before it. `carried` passes one on to the next round.
  __device__ static GPUKIT_INLINE void shift_up(pack<total_type, length>& totals,
                                                total_type& carried) {
    const total_type last = totals[length - 1];
    const total_type below = from_lane_below(last, 1);
    GPUKIT_UNROLL for (unsigned k = length - 1; k > 0; --k)
      totals[k] = totals[k - 1];
    totals[0] = lane() == 0 ? carried : below;
    carried = from_lane<31>(last);
  }

  template <class Reader>
  __device__ GPUKIT_INLINE void load(const Reader& in, unsigned p) {
    if constexpr (Whole) {
      const auto values = in.template load<length>(index(p, 0));
      GPUKIT_UNROLL for (unsigned k = 0; k < length; ++k)
        totals_[p][k] = rule_.lift(values[k], index(p, k));
    } else {
      GPUKIT_UNROLL for (unsigned k = 0; k < length; ++k) {
        totals_[p][k] =
            exists(p, k) ? rule_.lift(in[index(p, k)], index(p, k)) : zero_bits<total_type>();
      }
    }
  }

  template <class T, class Layout>
  __device__ GPUKIT_INLINE void store(const Layout& out, unsigned p,
                                      const pack<total_type, length>& totals) const {
    if constexpr (Whole) {
      pack<T, length> results;
      GPUKIT_UNROLL for (unsigned k = 0; k < length; ++k)
        results[k] = convert<T>(rule_.output(totals[k], index(p, k)));
      results.store(out.address(index(p, 0)));
    } else {
      GPUKIT_UNROLL for (unsigned k = 0; k < length; ++k) {
        if (exists(p, k))
          *out.address(index(p, k)) = convert<T>(rule_.output(totals[k], index(p, k)));
      }
    }
  }

  const Rule& rule_;
  std::size_t first_;
  unsigned left_;  ///< The elements that exist from `first_` on, up to a tile.
  pack<total_type, length> totals_[Tile::packs];
};

/// Warp 0 calls this with each warp's total in `slots`, and leaves there the total before each
/// warp.
template <class Tile, class Rule>
__device__ GPUKIT_INLINE void join_warps(typename Rule::total_type* slots, std::size_t size,
                                         const Rule& rule,
                                         const tile_states<typename Rule::total_type>& states) {
  using total_type = typename Rule::total_type;
  const unsigned lane = threadIdx.x;
  const auto whole_warps = static_cast<unsigned>(smaller<std::size_t>(
      (size - blockIdx.x * Tile::elements) / (Tile::packs * Tile::round), Tile::warps));
  total_type running = slots[smaller(lane, Tile::warps - 1)];
  GPUKIT_UNROLL for (unsigned distance = 1; distance < Tile::warps; distance *= 2) {
    const total_type earlier = from_lane_below(running, distance);
    if (lane >= distance && lane < whole_warps) running = rule(earlier, running);
  }
  const total_type before = states.total_before(from_lane<Tile::warps - 1>(running), rule);
  __syncwarp();
  if (blockIdx.x != 0) {
    if (lane < whole_warps) running = rule(before, running);
    if (lane == 0) slots[0] = before;
  }
  if (lane + 1 < Tile::warps) slots[lane + 1] = running;
}

template <class Tile, class T, bool Whole, class Layout, class Reader, class Rule>
__device__ GPUKIT_INLINE void scan_one_tile(const Layout& out, const Reader& in, std::size_t size,
                                            const Rule& rule,
                                            const tile_states<typename Rule::total_type>& states,
                                            typename Rule::total_type* slots) {
  const unsigned warp = threadIdx.x / 32;
  scan_share<Tile, Rule, Whole> share(rule, size);
  const auto stretch = share.scan_stretch(in);
  if (threadIdx.x % 32 == 0) slots[warp] = stretch;
  __syncthreads();
  if (warp == 0) join_warps<Tile>(slots, size, rule, states);
  __syncthreads();
  const typename Rule::total_type prefix = slots[warp];
  share.template write<T>(out, prefix, blockIdx.x != 0 || warp != 0);
}

template <class Tile, class T, class Layout, class Reader, class Rule>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    scan_kernel(const Layout out, const Reader in, std::size_t size, bool packed, const Rule rule,
                const tile_states<typename Rule::total_type> states) {
  GPUKIT_SHARED_VARIABLE(slots, shared_array<typename Rule::total_type, Tile::warps>);
  if (packed && (blockIdx.x + std::size_t{1}) * Tile::elements <= size) {
    scan_one_tile<Tile, T, true>(out, in, size, rule, states, slots.data());
  } else {
    scan_one_tile<Tile, T, false>(out, in, size, rule, states, slots.data());
  }
}

template <class Tile, class T, class Layout, class Reader, class Rule>
void enqueue_scan(const operation& call, const Layout& out, const Reader& in, std::size_t size,
                  const Rule& rule) {
  using states = tile_states<typename Rule::total_type>;
  const std::size_t tiles = divide_up(size, Tile::elements);
  const allocation posts = states::cleared(call, states::posts_for(tiles));
  const bool packed = out.template can_pack<Tile::length>() && in.template can_pack<Tile::length>();
  enqueue(call, scan_kernel<Tile, T, Layout, Reader, Rule>, tiles, Tile::threads, out, in, size,
          packed, rule, states{static_cast<std::uint64_t*>(posts.data())});
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
