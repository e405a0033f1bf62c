// The steps that allocate, hand over and copy memory.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "step.hpp"

namespace soak {

inline void resize_and_move(step& s) {
  std::vector<int> host = s.values(s.size());
  gk::device_vector<int> first(host);
  const gk::device_vector<int> deep = first;
  const std::vector<int> original = host;
  for (int round = 0; round < 3; ++round) {
    const std::size_t size = s.size() - 1;
    const int padding = s.value();
    first.resize(size, padding);
    host.resize(size, padding);
  }
  gk::device_vector<int> second = std::move(first);
  const std::size_t zeros = s.size();
  first = gk::device_vector<int>(zeros);
  first.swap(second);
  require_same("resized", first.to_host(), host);
  require_same("the deep copy", deep.to_host(), original);
  require_each("zeroed", second.to_host(), zeros, [](std::size_t) { return 0; });
}

inline void pinned_memory(step& s) {
  const std::vector<int> host = s.values(s.size());
  const gk::pinned_buffer<int> from(host);
  gk::pinned_buffer<int> to(host.size());
  gk::device_vector<int> between(host.size(), gk::no_init);
  gk::copy_async(from, between);
  gk::copy_async(between, to);
  gk::current_stream().synchronize();
  require_same("pinned, there and back", to, host);

  gk::copy(from + between, to);
  require_each("pinned, in place", to, host.size(), [&](std::size_t i) { return 2 * host[i]; });
}

inline void managed_memory(step& s) {
  const std::vector<int> host = s.values(s.size(17));  // some are large enough to be prefetched
  const std::size_t bytes = host.size() * sizeof(int);
  s.shared.managed.take(bytes);
  {
    gk::managed_buffer<int> buffer(host);
    ++buffer[0];
    gk::copy(buffer + buffer, buffer);
    require_each("managed", buffer, host.size(),
                 [&](std::size_t i) { return 2 * (host[i] + (i == 0 ? 1 : 0)); });
  }
  s.shared.managed.give_back(bytes);
}

inline void open_parcels(inbox& arrived) {
  for (const parcel& one : arrived.take_all()) {
    gk::current_stream().wait(one.filled);
    require_same("(from " + one.sender + ") the buffer", one.buffer.to_host(), one.expected);
  }
}

// The buffer outlives its stream, and is read and freed by another thread.
inline void hand_over(step& s) {
  parcel sent;
  sent.sender = s.id.as_options();
  sent.expected = s.values(s.size());
  {
    const gk::stream brief;
    const gk::stream_scope scope(brief);
    const gk::device_vector<int> half(sent.expected);
    sent.buffer = half + half;
    sent.filled.record();
  }
  for (int& value : sent.expected) value *= 2;
  s.shared.inboxes[(s.id.thread + s.between(1, threads - 1)) % threads].put(std::move(sent));
  open_parcels(s.shared.inboxes[s.id.thread]);
}

inline void trim_pool(step& s) {
  const std::vector<int> host = s.values(s.size());
  const gk::device_vector<int> kept(host);
  gk::trim_memory();
  require_same("kept through a trim", kept.to_host(), host);
}

inline void small_copies(step& s) {
  std::vector<int> host = s.values(s.size(10));
  gk::device_vector<int> device(host);
  const std::size_t n = host.size(), count = s.between(1, n);
  const std::size_t from = s.between(0, n - count), to = s.between(0, n - count);
  gk::copy(device.subspan(from, count), device.subspan(to, count));  // they may overlap
  const std::vector<int> before = host;
  for (std::size_t i = 0; i < count; ++i) host[to + i] = before[from + i];

  host[from] = s.value();
  device.set(from, host[from]);
  require_equal("one element", device.get(to), host[to]);
  require_same("after small copies", device.to_host(), host);
}

inline void strided_copies(step& s) {
  const std::size_t rows = s.size(on_gpu ? 10 : 7), cols = s.size(on_gpu ? 10 : 7);
  std::vector<int> host = s.values(rows * cols);
  gk::device_matrix<int> matrix(rows, cols, host);

  const std::size_t col = s.between(0, cols - 1);
  const std::vector<int> column = s.values(rows);
  gk::copy(column, matrix.col(col));
  for (std::size_t i = 0; i < rows; ++i) host[i * cols + col] = column[i];

  const std::size_t top = s.between(0, rows - 1), left = s.between(0, col);
  const std::size_t height = rows - top, width = s.between(1, cols - left);
  require_each("a block", matrix.block(top, left, height, width).to_host(), height * width,
               [&](std::size_t i) { return host[(top + i / width) * cols + left + i % width]; });

  const gk::device_matrix<int> turned = gk::transpose(matrix);
  require_each("the transpose", turned.to_host(), host.size(),
               [&](std::size_t i) { return host[i % rows * cols + i / rows]; });
}

// A copy is staged from 2 MiB, and uses every staging thread from 8 MiB.
inline constexpr std::size_t least_staged = 2 * mebibyte / sizeof(int);
inline constexpr std::size_t most_staged = 9 * mebibyte / sizeof(int);

inline void staged_copies(step& s) {
  std::vector<int> host(s.between(least_staged, most_staged));
  const int first = s.value(1'000'000);
  std::iota(host.begin(), host.end(), first);
  const gk::device_vector<int> device(host);
  host.assign(host.size(), 0);  // the source is free as soon as the call returns
  gk::copy(device, host);
  require_each("staged", host, device.size(),
               [&](std::size_t i) { return first + static_cast<int>(i); });
}

}  // namespace soak
