/// \file
/// A thread's loop over the packs of a reader, with several loads in flight.
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Calls `use(values, place, is_first)` for the packs at `offset + place * scale`, where `place`
/// goes from `first` by `step` to before `end`. Several loads are in flight at once.
template <unsigned N, bool Batched = true, class Reader, class Use>
__device__ GPUKIT_INLINE void for_each_pack(const Reader& in, std::size_t offset, std::size_t scale,
                                            std::size_t first, std::size_t step, std::size_t end,
                                            Use use) {
  constexpr unsigned batch = Batched ? axis_batch<typename Reader::value_type, N> : 1;
  std::size_t place = first;
  GPUKIT_NO_UNROLL for (; Batched && place + (batch - 1) * step < end; place += batch * step) {
    pack<typename Reader::value_type, N> values[batch];
    GPUKIT_UNROLL for (unsigned p = 0; p < batch; ++p) {
      values[p] = read_pack<N>(in, offset + (place + p * step) * scale);
    }
    GPUKIT_UNROLL for (unsigned p = 0; p < batch; ++p)
      use(values[p], place + p * step, p == 0 && place == first);
  }
  GPUKIT_NO_UNROLL for (; place < end; place += step)
    use(read_pack<N>(in, offset + place * scale), place, place == first);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
