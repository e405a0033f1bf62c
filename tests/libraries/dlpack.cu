#include <gpukit/dlpack.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/ordering.hpp"

namespace {

using gk::argument_error;

/// Another library's 2 x 3 matrix of 0 to 5, with room after it.
struct foreign_matrix {
  foreign_matrix() {
    tensor.version = {DLPACK_MAJOR_VERSION, 0};
    tensor.manager_ctx = this;
    tensor.deleter = [](DLManagedTensorVersioned* self) {
      ++static_cast<foreign_matrix*>(self->manager_ctx)->deletions;
    };
    const DLDevice device{GPUKIT_CUDA ? kDLCUDA : kDLCPU, 0};
    tensor.dl_tensor = {memory.data(), device, 2, {kDLFloat, 32, 1}, extents, nullptr, 0};
  }

  gk::device_vector<float> memory = gk::iota<float>(12);
  std::int64_t extents[2] = {2, 3};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the constructor sets it
  DLManagedTensorVersioned tensor{};
  int deletions = 0;
};

template <class T>
std::pair<int, int> code_and_bits() {
  const DLDataType type = gk::to_dlpack(gk::device_vector<T>(1))->dl_tensor.dtype;
  return {type.code, type.bits};
}

__global__ void number_rows(gk::tensor_view<float, 2> x) {
  x(threadIdx.x, 0) = static_cast<float>(threadIdx.x + 10);
}

}  // namespace

TEST_CASE("to_dlpack describes a container, and keeps it until the deleter runs", "[sanitize]") {
  const std::size_t before = gk::memory_stats().live_bytes;
  gk::device_tensor<int, 3> x({2, 3, 4});
  const void* const address = x.data();
  auto tensor = gk::to_dlpack(std::move(x));
  const DLTensor& seen = tensor->dl_tensor;
  CHECK(tensor->version.major == 1);
  CHECK(tensor->flags == 0);
  CHECK(seen.data == address);
  CHECK(seen.device.device_type == (GPUKIT_CUDA ? kDLCUDA : kDLCPU));
  CHECK(std::vector(seen.shape, seen.shape + seen.ndim) == std::vector<std::int64_t>{2, 3, 4});
  CHECK(std::vector(seen.strides, seen.strides + 3) == std::vector<std::int64_t>{12, 4, 1});
  CHECK(gk::memory_stats().live_bytes == before + 96);
  tensor.reset();
  CHECK(gk::memory_stats().live_bytes == before);
}

TEST_CASE("to_dlpack names each element type and kind of memory") {
  CHECK(code_and_bits<bool>() == std::pair<int, int>(kDLBool, 8));
  CHECK(code_and_bits<std::int16_t>() == std::pair<int, int>(kDLInt, 16));
  CHECK(code_and_bits<std::uint64_t>() == std::pair<int, int>(kDLUInt, 64));
  CHECK(code_and_bits<gk::half>() == std::pair<int, int>(kDLFloat, 16));
  CHECK(code_and_bits<gk::bfloat16>() == std::pair<int, int>(kDLBfloat, 16));
  CHECK(code_and_bits<gk::complex<double>>() == std::pair<int, int>(kDLComplex, 128));

  auto managed = gk::to_dlpack(gk::managed_buffer<int>{1, 2});
  auto pinned = gk::to_dlpack<DLManagedTensor>(gk::pinned_buffer<int>{3, 4});
  CHECK(managed->dl_tensor.device.device_type == (GPUKIT_CUDA ? kDLCUDAManaged : kDLCPU));
  CHECK(pinned->dl_tensor.device.device_type == (GPUKIT_CUDA ? kDLCUDAHost : kDLCPU));
  const auto a = gk::from_dlpack<int, 1>(std::move(managed));
  const auto b = gk::from_dlpack<int, 1>(std::move(pinned));
  CHECK_ELEMENTS(gk::eval(a + b), {4, 6});
  CHECK(gk::from_dlpack<int, 2>(gk::to_dlpack(gk::device_matrix<int>(0, 3))).extent(1) == 3);
}

TEST_CASE("a shared container outlives whichever side drops it first") {
  auto x = std::make_shared<gk::device_vector<int>>(gk::iota<int>(3));
  static_cast<void>(gk::to_dlpack(x));
  CHECK(x.use_count() == 1);
  auto tensor = gk::to_dlpack(std::shared_ptr<const gk::device_vector<int>>(x));
  const std::weak_ptr<const void> watched = x;
  x.reset();
  CHECK_REFUSED(argument_error, (gk::from_dlpack<int, 1>(tensor.get())), "read-only");
  auto back = gk::from_dlpack<const int, 1>(std::move(tensor));
  CHECK_ELEMENTS(back, {0, 1, 2});
  CHECK_FALSE(watched.expired());
  back = {};
  CHECK(watched.expired());
  CHECK_REFUSED(argument_error, gk::to_dlpack(x), "null");
}

TEST_CASE("from_dlpack follows strides and offsets, and calls the deleter once", "[sanitize]") {
  foreign_matrix theirs;
  DLTensor& description = theirs.tensor.dl_tensor;
  CHECK_ELEMENTS((gk::from_dlpack<float, 2>(description)), {0, 1, 2, 3, 4, 5});
  std::int64_t strides[] = {1, -4};
  description.strides = strides;
  description.byte_offset = 9 * sizeof(float);
  {
    auto first = gk::from_dlpack<float, 2>(&theirs.tensor);
    auto x = std::move(first);
    CHECK_ELEMENTS(x, {9, 5, 1, 10, 6, 2});
    CHECK(gk::sum(x) == 33);
    x *= -1;
    gk::launch(number_rows, gk::launch_config(1, 2), x);
    CHECK_ELEMENTS(gk::slice(x, 1), {11, -6, -2});
    CHECK(theirs.deletions == 0);
  }
  CHECK(theirs.deletions == 1);
  CHECK_ELEMENTS(theirs.memory, {0, -1, -2, 3, 4, -5, -6, 7, 8, 10, 11, 11});
  description.ndim = 0;
  CHECK_ELEMENTS((gk::from_dlpack<float, 1>(description)), {10});
}

TEST_CASE("from_dlpack refuses a tensor that it cannot use, and leaves it with the caller") {
  foreign_matrix theirs;
  DLTensor& description = theirs.tensor.dl_tensor;
  const DLTensor good = description;
  DLManagedTensorVersioned bad = theirs.tensor;
  const auto spoilt = [&] {
    bad = theirs.tensor;
    description = good;
    return &bad;
  };
  CHECK_REFUSED(argument_error, (gk::from_dlpack<int, 2>(good)), "holds float32", "int32");
  CHECK_REFUSED(argument_error, (gk::from_dlpack<double, 2>(good)), "float64 was asked for");
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 3>(good)), "has 2 axes", "3 were");
  description.dtype.lanes = 4;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "vectors of 4 float32");
  description.device.device_type = kDLROCM;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "device type is 10");
  description.device.device_type = GPUKIT_CUDA ? kDLCPU : kDLCUDA;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())),
                GPUKIT_CUDA ? "is on the CPU" : "the CPU back end");
  if (GPUKIT_CUDA) {
    description.device.device_id = 300;
    CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "on device 300");
  }
  description.byte_offset = 2;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "a multiple of 4");
  description.data = nullptr;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "null pointer");
  theirs.extents[0] = -2;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "-2");
  theirs.tensor.version.major = 2;
  CHECK_REFUSED(argument_error, (gk::from_dlpack<float, 2>(spoilt())), "follows DLPack 2");
  CHECK(theirs.deletions == 0);
}

TEST_CASE("the consumer's stream follows a tensor's writer, and the host does not wait") {
  test::cold_and_warm([] {
    const gk::stream producer, consumer;
    const auto x = std::make_shared<gk::device_vector<int>>(100);
    gk::dlpack_ptr<> tensor;
    {
      const gk::stream_scope on(producer);
      test::late_fill(*x, 7);
      tensor = gk::to_dlpack(x, consumer.native());
    }
    const gk::stream_scope on(consumer);
    CHECK(gk::sum(gk::from_dlpack<int, 1>(tensor->dl_tensor)) == 700);
    tensor.reset();
    const test::held_stream held;
    tensor = gk::to_dlpack(x, producer.native());
    CHECK(held.nothing_waited());
  });
}

TEST_CASE("with no consumer's stream, and before a tensor is dropped, queued work ends") {
  test::cold_and_warm([] {
    const gk::stream side;
    const gk::stream_scope on(side);
    gk::device_vector<int> x(100);
    test::late_fill(x, 7);
    const auto tensor = gk::to_dlpack(std::move(x));
    CHECK(side.done());
    foreign_matrix theirs;
    auto array = gk::from_dlpack<float, 2>(&theirs.tensor);
    test::late_fill(theirs.memory, 1);
    array = {};
    CHECK(side.done());
  });
}

TEST_CASE("a graph refuses to run on a dropped tensor, and keeps one that its body drops") {
  foreign_matrix theirs;
  auto x = gk::from_dlpack<float, 2>(&theirs.tensor);
  const gk::graph stale = gk::graph::record([&] { x *= 2; });
  stale.run();
  x = {};
  CHECK_REFUSED(argument_error, stale.run(), "24 bytes, which is gone");

  x = gk::from_dlpack<float, 2>(&theirs.tensor);
  {
    const gk::graph keeper = gk::graph::record([&] {
      x += 1;
      x = {};
    });
    keeper.run();
    CHECK(theirs.deletions == 1);
  }
  CHECK(theirs.deletions == 2);
  CHECK_ELEMENTS(theirs.memory.subspan(0, 3), {1, 3, 5});
}
