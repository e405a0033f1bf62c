// Every rank of an MPI job runs these cases. GPUKIT_TEST_NCCL in the environment asks for NCCL.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <gpukit/distributed.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>

#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"

namespace {

bool asks_for_nccl() {
  return std::getenv("GPUKIT_TEST_NCCL") != nullptr;  // NOLINT(concurrency-mt-unsafe): only read
}

const gk::communicator& world() {
  static const gk::communicator all(
      {.via = asks_for_nccl() ? gk::transport::nccl : gk::transport::mpi});
  return all;
}

std::size_t rank() { return static_cast<std::size_t>(world().rank()); }
std::size_t ranks() { return static_cast<std::size_t>(world().size()); }
int neighbour(int distance) {
  return (world().rank() + world().size() + distance) % world().size();
}

/// What rank `owner` holds. Any rank can work it out.
template <class T>
std::vector<T> values_of(std::size_t owner, std::size_t size) {
  return test::random_source(1000 * owner + size).values<T>(size);
}

template <class T, class Op = std::plus<>>
std::vector<T> folded(std::size_t size, Op op = {}) {
  std::vector<T> total = values_of<T>(0, size);
  for (std::size_t owner = 1; owner < ranks(); ++owner) {
    const std::vector<T> next = values_of<T>(owner, size);
    for (std::size_t i = 0; i < size; ++i) total[i] = static_cast<T>(op(total[i], next[i]));
  }
  return total;
}

/// Runs the case again with messages of many pieces, which pass through host memory.
test::simulation either_piece_size() {
  return test::simulation({.message_piece_bytes = GENERATE(0U, 1000U)});
}

struct greater_of {
  GPUKIT_FN unsigned operator()(unsigned a, unsigned b) const { return a > b ? a : b; }
};

}  // namespace

TEST_CASE("the shares cover the indices in order, and differ by at most one") {
  const std::size_t huge = (std::size_t{1} << 40) + 1;
  for (const std::size_t n : {std::size_t{0}, std::size_t{1}, ranks(), std::size_t{1001}, huge}) {
    const std::vector<gk::share> parts =
        world().all_gather(std::vector{world().partition(n)}).to_host();
    REQUIRE(parts.size() == ranks());
    std::size_t next = 0;
    for (const gk::share& part : parts) {
      CHECK(part.first == next);
      CHECK(parts[0].count - part.count <= 1);
      next += part.count;
    }
    CHECK(next == n);
  }
  CHECK_REFUSED(gk::argument_error, world().partition(-1), "-1", "negative");
}

TEMPLATE_TEST_CASE("all_reduce adds", "", float, double, unsigned, std::int64_t, std::uint8_t,
                   gk::complex<float>, test::bytes12) {
  const auto pieces = either_piece_size();
  for (const std::size_t size : {0U, 1U, 3U, 1001U}) {
    gk::device_vector<TestType> data(values_of<TestType>(rank(), size));
    world().all_reduce(data);
    CHECK_ELEMENTS(data, folded<TestType>(size));
  }
}

TEST_CASE("all_reduce takes any operator") {
  const auto pieces = either_piece_size();
  for (const std::size_t size : {1U, 1001U}) {
    std::vector<unsigned> host = values_of<unsigned>(rank(), size);
    gk::device_vector<unsigned> data(host);
    world().all_reduce(data, greater_of{});
    CHECK_ELEMENTS(data, folded<unsigned>(size, greater_of{}));
    world().all_reduce(host, std::multiplies<>{});
    CHECK_ELEMENTS(host, folded<unsigned>(size, std::multiplies<>{}));
  }
}

TEST_CASE("collectives take every kind of memory, and leave a view's gaps alone") {
  const auto pieces = either_piece_size();
  constexpr std::size_t size = 600;
  const std::vector<float> own = values_of<float>(rank(), size);
  const auto check_on = [&](auto&& data) {
    std::vector<float> found(size);
    gk::copy(own, data);
    world().all_reduce(data);
    gk::copy(data, found);
    CHECK_ELEMENTS(found, folded<float>(size));
    gk::copy(own, data);
    world().send_receive(data, neighbour(1), data, neighbour(-1));
    world().broadcast(data);
    gk::copy(data, found);
    CHECK_ELEMENTS(found, values_of<float>(ranks() - 1, size));
  };
  check_on(std::vector<float>(size));
  check_on(gk::pinned_buffer<float>(size));
  check_on(gk::managed_buffer<float>(size));
  gk::device_matrix<float> plate(32, 22, 99);
  check_on(plate.block(1, 1, 30, 20));
  check_on(gk::transpose(plate.block(1, 1, 30, 20)));
  CHECK(gk::sum(gk::cast<float>(plate == 99)) == 32 * 22 - size);
  gk::device_tensor<float, 3> field({10, 12, 10}, 99);
  check_on(gk::permute(gk::slice(field, gk::all, gk::range({}, {}, -2)), {2, 0, 1}));
  CHECK(gk::count_if(field == 99) == size);
  check_on(gk::device_tensor<float, 3>({6, 10, 10}));

  std::vector<std::complex<double>> standard{{1, 2}};
  world().all_reduce(standard);
  CHECK(standard[0] == std::complex<double>(1, 2) * static_cast<double>(ranks()));
}

TEST_CASE("broadcast copies from any root") {
  const auto pieces = either_piece_size();
  for (std::size_t root = 0; root < ranks(); ++root) {
    for (const std::size_t size : {0U, 1001U}) {
      gk::device_vector<test::bytes3> data(values_of<test::bytes3>(rank(), size));
      world().broadcast(data, root);
      CHECK_ELEMENTS(data, values_of<test::bytes3>(root, size));
    }
  }
}

TEST_CASE("all_gather joins even, uneven and empty shares") {
  const auto pieces = either_piece_size();
  for (const std::size_t n : {std::size_t{0}, std::size_t{1}, 300 * ranks(), 300 * ranks() + 1}) {
    const gk::share own = world().partition(n);
    const auto expression = gk::iota<int>(own.count, static_cast<int>(own.first));
    CHECK_ELEMENTS(world().all_gather(expression), test::counting(n));

    // The input lies at the output's start, where rank 0's share must go.
    gk::device_vector<int> all(n, -1);
    gk::copy(expression, all.subspan(0, own.count));
    world().all_gather(all.subspan(0, own.count), all);
    CHECK_ELEMENTS(all, test::counting(n));
  }
}

TEST_CASE("send_receive passes unequal messages along a line") {
  const auto pieces = either_piece_size();
  const auto length = [](std::size_t sender) { return 701 * ((sender + 1) % 3); };
  const int to = rank() + 1 < ranks() ? world().rank() + 1 : gk::no_rank;
  const int from = rank() > 0 ? world().rank() - 1 : gk::no_rank;
  const gk::device_vector<int> sent(values_of<int>(rank(), length(rank())));
  gk::device_vector<int> received(rank() > 0 ? length(rank() - 1) : 2, 77);
  world().send_receive(sent, to, received, from);
  CHECK_ELEMENTS(received, rank() > 0 ? values_of<int>(rank() - 1, length(rank() - 1))
                                      : std::vector<int>{77, 77});
}

TEST_CASE("sum, dot, min and max cover all ranks, some of which have nothing") {
  for (const std::size_t n : {1U, 2U, 1001U}) {
    const gk::share own = world().partition(n);
    const gk::device_vector<int> x(gk::iota<int>(own.count, static_cast<int>(own.first) + 1));
    const auto last = static_cast<std::int64_t>(n);
    CHECK(world().sum(x * 2'000'000) == 1'000'000 * last * (last + 1));
    CHECK(world().dot(x, x) == last * (last + 1) * (2 * last + 1) / 6);
    CHECK(world().min(x) == 1);
    CHECK(world().max(-x) == -1);
    CHECK(world().max(x) == last);
  }
  const gk::device_vector<float> none;
  CHECK(world().sum(none) == 0);
  CHECK_REFUSED(gk::argument_error, world().min(none), "min", "empty");

  const bool is_last = rank() + 1 == ranks();
  const gk::device_vector<float> one(1, is_last ? std::numeric_limits<float>::quiet_NaN() : 1);
  CHECK(std::isnan(world().min(one)));
  CHECK(std::isnan(world().max(one)));
}

TEST_CASE("collectives follow the work on the current stream") {
  const gk::stream side;
  const gk::stream_scope scope(side);
  gk::device_vector<int> data(100'000);
  for (int round = 0; round < 5; ++round) {
    gk::fill(data, world().rank() + round);
    world().all_reduce(data);
    const int total = world().size() * (world().size() - 1 + 2 * round) / 2;
    CHECK(gk::sum(gk::cast<int>(data == total)) == 100'000);
  }
}

TEST_CASE("ranks that disagree all get an error, and nothing changes") {
  if (ranks() == 1) SKIP("it takes two to disagree");
  const bool odd_one = rank() + 1 == ranks();
  const std::string last = "rank " + std::to_string(ranks() - 1);
  gk::device_vector<int> data(odd_one ? 9 : 10, world().rank());
  const std::vector<int> before = data.to_host();
  const auto five = data.subspan(0, 5);
  gk::device_vector<float> reals(5);
  const gk::communicator& all = world();
  const int to = odd_one ? 0 : gk::no_rank;
  const int from = rank() == 0 ? all.size() - 1 : gk::no_rank;
  using refusal = gk::argument_error;

  CHECK_REFUSED(refusal, all.all_reduce(data), "rank 0 calls all_reduce on 10 elements",
                last + " calls all_reduce on 9 elements");
  CHECK_REFUSED(refusal, all.broadcast(data), "10 elements", "9 elements");
  CHECK_REFUSED(refusal, all.broadcast(five, odd_one ? 1 : 0), "root 0", "root 1");
  CHECK_REFUSED(refusal, odd_one ? all.broadcast(reals) : all.broadcast(five), "int", "float");
  CHECK_REFUSED(refusal, odd_one ? all.barrier() : all.broadcast(five), last + " calls barrier");
  CHECK_REFUSED(refusal, all.all_gather(data.subspan(0, 1), data), "into 10", "into 9");
  CHECK_REFUSED(refusal, all.send_receive(data, to, data, from),
                last + " sends 9 elements to rank 0, but rank 0 expects 10 elements from " + last);
  CHECK_REFUSED(refusal, all.send_receive(five, to, five, gk::no_rank), "rank 0 expects nothing");
  CHECK_REFUSED(refusal, all.send_receive(five, gk::no_rank, five, odd_one ? 0 : gk::no_rank),
                "rank 0 sends nothing");
  CHECK_ELEMENTS(data, before);

  all.broadcast(five, 1);
  CHECK(data.get(4) == 1);
}

TEST_CASE("bad ranks, sizes and graphs are refused") {
  gk::device_vector<int> data(5);
  const gk::communicator& all = world();
  const std::string limit = "below " + std::to_string(ranks());
  CHECK_REFUSED(gk::argument_error, all.broadcast(data, ranks()), "root", limit);
  CHECK_REFUSED(gk::argument_error, all.broadcast(data, -1), "root -1 is negative");
  CHECK_REFUSED(gk::argument_error, all.send_receive(data, all.size(), data, 0), "receiver", limit);
  CHECK_REFUSED(gk::argument_error, all.send_receive(data, 0, data, -2), "sender", "-2");
  CHECK_REFUSED(gk::argument_error, all.all_gather(data.subspan(0, 1), data), "output has 5");
  CHECK_REFUSED(gk::argument_error, gk::graph::record([&] { all.all_reduce(data); }),
                "graph cannot");
}

TEST_CASE("a rank that runs out of memory can free some and join the others") {
  const auto second_try = [](auto call) {
    if (rank() == 0) {
      const test::memory_budget none(0);
      CHECK_THROWS_AS(call(), gk::out_of_memory);
    }
    return call();
  };
  gk::device_vector<unsigned> data(values_of<unsigned>(rank(), 100'000));
  second_try([&] { world().all_reduce(data, greater_of{}); });
  CHECK_ELEMENTS(data, folded<unsigned>(100'000, greater_of{}));

  const gk::device_vector<int> own(1, world().rank());
  CHECK(second_try([&] { return world().max(own); }) == world().size() - 1);
  CHECK_ELEMENTS(second_try([&] { return world().all_gather(own); }), test::counting(ranks()));

  const gk::device_vector<int> pair(2, 7);
  gk::device_matrix<int> plate(2 * ranks(), 2);
  second_try([&] { world().all_gather(pair, plate.col(1)); });
  CHECK_ELEMENTS(plate.col(1), std::vector<int>(2 * ranks(), 7));
}

TEST_CASE("a transport that every rank refuses leaves the job able to go on") {
  if (world().size() > 1) {
    const gk::transport wish = rank() == 0 ? gk::transport::mpi : gk::transport::automatic;
    CHECK_REFUSED(gk::argument_error, gk::communicator({.via = wish}), "transport::mpi",
                  "transport::automatic");
  }
#if !GPUKIT_CUDA || defined(GPUKIT_NO_NCCL)
  CHECK_REFUSED(gk::argument_error, gk::communicator({.via = gk::transport::nccl}), "with NCCL");
#endif
  CHECK(world().sum(gk::device_vector<int>(1, 1)) == world().size());
}

TEST_CASE("an adopted communicator has only its own ranks") {
  MPI_Comm same_parity = MPI_COMM_NULL;
  const int parity = world().rank() % 2;
  MPI_Comm_split(MPI_COMM_WORLD, parity, 0, &same_parity);
  const gk::communicator own(same_parity);
  MPI_Comm_free(&same_parity);
  CHECK(own.rank() == world().rank() / 2);
  CHECK(own.device() == world().device());
  std::vector<int> expected;
  for (int member = parity; member < world().size(); member += 2) expected.push_back(member);
  CHECK_ELEMENTS(own.all_gather(std::vector{world().rank()}), expected);
  CHECK_REFUSED(gk::argument_error, gk::communicator(MPI_COMM_NULL), "MPI_COMM_NULL");
}

TEST_CASE("ranks take the devices in turn, and use NCCL only if none share one") {
  CHECK(world().uses_nccl() == asks_for_nccl());
  const gk::device_scope restore(gk::current_device());
#if !GPUKIT_CUDA
  gk::emulation::set_device_count(3);
#endif
  const std::size_t devices = gk::devices().size();
  const gk::communicator automatic;
  CHECK(static_cast<std::size_t>(automatic.device()) == rank() % devices);
  CHECK(gk::current_device().index == automatic.device());
#if GPUKIT_CUDA && !defined(GPUKIT_NO_NCCL)
  CHECK(automatic.uses_nccl() == (ranks() <= devices));
#else
  CHECK(!automatic.uses_nccl());
  test::check_mentions(automatic.transport_reason(), {"MPI, because", "has no NCCL"});
#endif
  CHECK(automatic.sum(gk::device_vector<int>(3, 1)) == 3 * automatic.size());

  const gk::communicator chosen({.via = gk::transport::mpi, .device = 0});
  CHECK(gk::current_device().index == 0);
  CHECK(chosen.transport_reason() == "MPI, because the options ask for it");
  CHECK(chosen.sum(gk::device_vector<int>(3, 1)) == 3 * chosen.size());
}

#if GPUKIT_CUDA && !defined(GPUKIT_NO_NCCL)
TEST_CASE("a trial of NCCL passes where NCCL works, and leaves it working") {
  const int size = world().size();
  if (asks_for_nccl()) {
    const gk::detail::ranks::channel all(MPI_COMM_WORLD, {});
    CHECK(gk::detail::ranks::nccl_trial::failure(all, {}).empty());
  }
  CHECK(world().sum(gk::device_vector<int>(1, 1)) == size);
}
#endif

TEST_CASE("counts pass 2^31", "[large]") {
  constexpr std::size_t size = (std::size_t{1} << 31) + 5;
  const auto pattern = [](int factor) {
    return gk::cast<std::uint8_t>(gk::iota(size) % 251 * static_cast<std::size_t>(factor));
  };
  gk::device_vector<std::uint8_t> data(pattern(world().rank() + 1));
  world().send_receive(data, neighbour(1), data, neighbour(-1));
  CHECK(gk::equal(data, pattern(neighbour(-1) + 1)));
  world().all_reduce(data);
  CHECK(gk::equal(data, pattern(world().size() * (world().size() + 1) / 2)));

  data = pattern(world().rank() + 1);
  world().broadcast(data);
  CHECK(gk::equal(data, pattern(1)));
  const gk::share own = world().partition(size);
  CHECK(gk::equal(world().all_gather(data.subspan(own.first, own.count)), data));

  gk::device_vector<unsigned> words(gk::cast<unsigned>(data));
  world().all_reduce(words);
  CHECK(gk::equal(words, data * static_cast<unsigned>(ranks())));
}
