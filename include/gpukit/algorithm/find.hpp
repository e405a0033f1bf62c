/// \file
/// Finding the first element that matches, without reading much beyond it.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/predicates.hpp>
#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/memory/operands.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

inline constexpr unsigned find_threads = 256;
inline constexpr unsigned find_batch = 4;

/// The first match among a thread's packs, which start at `first`, or else SIZE_MAX.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE std::size_t match_in_packs(const Reader& in, std::size_t first) {
  std::size_t match = SIZE_MAX;
  GPUKIT_UNROLL for (unsigned p = find_batch; p > 0; --p) {
    const std::size_t at = first + (p - 1) * find_threads * N;
    const auto answers = in.template load<N>(at);
    GPUKIT_UNROLL for (unsigned k = N; k > 0; --k) {
      if (answers[k - 1]) match = at + k - 1;
    }
  }
  return match;
}

/// The same at any alignment, among those before `end`.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE std::size_t match_singly(const Reader& in, std::size_t first,
                                                  std::size_t end) {
  std::size_t match = SIZE_MAX;
  for (unsigned k = 0; k < find_batch * N; ++k) {
    const std::size_t at = first + k / N * find_threads * N + k % N;
    if (at < end && in[at]) match = smaller(match, at);
  }
  return match;
}

/// The grid sweeps the input a tile a block at a time, and a thread stops once a match lies behind
/// it.
template <unsigned N, class Reader>
__global__ void __launch_bounds__(find_threads)
    find_kernel(const Reader in, std::size_t begin, std::size_t end, bool packed,
                std::uint64_t* first_match) {
  constexpr std::size_t step = std::size_t{find_threads} * N;
  for (std::size_t i = begin + blockIdx.x * step * find_batch + threadIdx.x * N; i < end;
       i += gridDim.x * step * find_batch) {
    const std::uint64_t known = backend::observe(first_match);
    const std::size_t match = packed && i + (find_batch - 1) * step + N <= end
                                  ? match_in_packs<N>(in, i)
                                  : match_singly<N>(in, i, end);
    if (match < known) atomic_min(first_match, match);
    if (match != SIZE_MAX || known < i) return;
  }
}

template <class Node>
auto find_first(const Node& answers, source_location caller) {
  using reader = reader_of<Node>;
  constexpr unsigned length = pack_length(widest_of<reader>);
  constexpr std::size_t tile = std::size_t{find_threads} * find_batch * length;
  const shape dims = answers.dims(caller);
  std::optional<decltype(located<Node::rank>(0, 1))> found;
  if (dims.size() == 0) return found;
  require_not_recording("hand data to the host", caller);

  operation call(caller);
  const region cell = call.room_for({nullptr, sizeof(std::uint64_t), vector_shape(1), 1, 1, {}});
  backend::set_bytes(cell.data, 0xff, cell.bytes(), call.on().stream, caller);
  const auto match = [&] { return read_element<std::uint64_t>(cell, 0, 0, caller); };
  const auto resident =
      static_cast<std::size_t>(backend::info_of(call.on().device, caller).multiprocessors) * 8;
  operands arrays(call);
  answers.bind(arrays, reading::in_step);
  arrays.for_each_chunk(dims.size(), tile, [&](std::size_t first, std::size_t end) {
    if (first != 0 && match() != UINT64_MAX) {
      arrays.stop();
      return;
    }
    with_best_loads<length>(
        answers.bind(arrays, reading::in_step), [&]<class Reader>(const Reader& in) {
          enqueue(call, find_kernel<length, Reader>,
                  smaller(divide_up(end - first, tile), resident), find_threads, in, first, end,
                  in.template can_pack<length>(), cell.data_as<std::uint64_t>());
        });
  });
  call.finish();
  if (const std::uint64_t index = match(); index != UINT64_MAX) {
    found = located<Node::rank>(index, dims.cols);
  }
  return found;
}

}  // namespace detail

/// The index of the first element that satisfies `test`, or in a matrix its position, as a
/// `std::optional`. It waits. It stops soon after a match, but `test` may see some later elements.
template <detail::array In, detail::predicate Test>
[[nodiscard]] auto find_if(const In& in, const Test& test,
                           source_location caller = source_location::current()) {
  GPUKIT_TRACE("find_if");
  return detail::find_first(detail::answers(in, test), caller);
}

/// The same for the first element that is true, as in `find_if(x > 0)`.
template <detail::array In>
[[nodiscard]] auto find_if(const In& in, source_location caller = source_location::current()) {
  GPUKIT_TRACE("find_if");
  return gpukit::find_if(in, detail::is_true{}, caller);
}

/// The same for the first element that equals `value`.
template <detail::array In, detail::scalar_operand Value>
[[nodiscard]] auto find(const In& in, const Value& value,
                        source_location caller = source_location::current()) {
  GPUKIT_TRACE("find");
  return detail::find_first(
      detail::combine<detail::equal_to>(expression(detail::node_of(in)), value).node(), caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
