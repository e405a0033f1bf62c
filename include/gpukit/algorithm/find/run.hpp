/// \file
/// Runs a search, from its operands to its result.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/find/kernel.hpp>
#include <gpukit/algorithm/find/tuning.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Where the first true element of `answers` is, as a `std::optional`.
template <class Node>
auto find_first(const Node& answers, source_location caller) {
  using reader = reader_of<Node>;
  constexpr unsigned length = pack_length(widest_of<reader>);
  constexpr std::size_t tile = std::size_t{find_threads} * find_batch * length;
  const shape dims = answers.dims(caller);
  std::optional<decltype(located<Node::rank, Node::is_tensor>(0, dims))> found;
  if (dims.size() == 0) return found;
  require_not_recording("hand data to the host", caller);

  statement work = reading(answers, visiting::in_step, caller);
  work.chunks = {dims.size(), tile};
  operation call(std::move(work));
  const region cell = call.room_for(fresh_region<std::uint64_t>(vector_shape(1)));
  backend::set_bytes(cell.data, 0xff, cell.bytes(), call.on().stream, caller);
  const auto match = [&] { return read_element<std::uint64_t>(cell, caller); };
  const auto resident =
      static_cast<std::size_t>(backend::info_of(call.on().device, caller).multiprocessors) *
      find_resident_blocks;
  call.for_each_chunk(dims.size(), [&](std::size_t first, std::size_t end) {
    if (first != 0 && match() != UINT64_MAX) return false;
    with_best_reader<length>(call, answers, [&]<class Reader>(const Reader& in) {
      enqueue(call, find_kernel<length, Reader>, smaller(divide_up(end - first, tile), resident),
              find_threads, in, first, end, in.template can_pack<length>(),
              cell.data_as<std::uint64_t>());
    });
    return true;
  });
  call.finish();
  if (const std::uint64_t index = match(); index != UINT64_MAX) {
    found = located<Node::rank, Node::is_tensor>(index, dims);
  }
  return found;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
