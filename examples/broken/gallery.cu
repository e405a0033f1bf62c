// Kernels with one mistake each, to show what the CPU back end says of them. Never run the broken
// ones on a GPU: some would hang it.
//
//   gallery_races missing_barrier            the mistake, and its report
//   gallery_races missing_barrier --mended   the same kernel, put right

#include <gpukit/gpukit.hpp>

#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <vector>

static_assert(gpukit::backend_name == "cpu", "the gallery is for the CPU back end only");

namespace {

namespace gk = gpukit;

constexpr int n = 64;

__global__ void missing_barrier(int* x, bool mended) {
  __shared__ int copy[n];
  copy[threadIdx.x] = x[threadIdx.x];
  if (mended) __syncthreads();
  x[threadIdx.x] = copy[n - 1 - threadIdx.x];
}

__global__ void missing_syncwarp(int* x, bool mended) {
  __shared__ int copy[n];
  copy[threadIdx.x] = x[threadIdx.x];
  if (mended) __syncwarp();
  x[threadIdx.x] = copy[threadIdx.x ^ 1U];
}

__global__ void plain_sum(int* total, bool mended) {
  const auto i = static_cast<int>(gk::global_index());
  if (mended) {
    atomicAdd(total, i);
  } else {
    *total += i;
  }
}

__global__ void divided_barrier(int* x, bool mended) {
  if (threadIdx.x < 10 && !mended) {
    x[threadIdx.x] = 0;
    __syncthreads();
    return;
  }
  __syncthreads();
}

__global__ void divided_shuffle(int* x, bool mended) {
  if (threadIdx.x < 16) x[threadIdx.x] = __shfl_sync(mended ? 0xffff : ~0U, x[threadIdx.x], 0);
  __syncthreads();
}

__global__ void wrong_mask(int* x, bool mended) {
  x[threadIdx.x] = __shfl_sync(mended ? ~0U : 1U, x[threadIdx.x], 0);
}

__global__ void early_return(int* x, bool mended) {
  const bool has_element = threadIdx.x < 40;
  if (!has_element && !mended) return;
  const int total = gk::block_reduce(has_element ? x[threadIdx.x] : 0, std::plus<>{});
  if (threadIdx.x == 0) x[0] = total;
}

// 100 threads start, for 64 elements.
__global__ void missing_bound(int* x, bool mended) {
  if (threadIdx.x < n || !mended) x[threadIdx.x] = 1;
}

__global__ void view_index(gk::device_span<int> x, bool mended) {
  if (threadIdx.x > 0 || !mended) x[static_cast<int>(threadIdx.x) - 1] = 1;
}

__global__ void use_dynamic_shared(int* x) {
  int* const copy = gk::dynamic_shared<int>();
  copy[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = copy[0];
}

__global__ void past_static_shared(int* x, bool mended) {
  __shared__ int copy[n / 2];
  const unsigned slot = mended ? threadIdx.x / 2 : threadIdx.x;
  if (threadIdx.x % 2 == 0) copy[slot] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = copy[0];
}

__global__ void failed_assertion(int* x, bool mended) {
  const int divisor = mended ? x[threadIdx.x] + 1 : x[threadIdx.x];
  GPUKIT_ASSERT(divisor != 0);
  x[threadIdx.x] = 100 / divisor;
}

__global__ void thrown_exception(int* x, bool mended) {
  if (x[threadIdx.x] == 7 && !mended) throw std::domain_error("a GPU cannot throw");
  x[threadIdx.x] += 1;
}

// NOLINTNEXTLINE(misc-no-recursion): that is the mistake
__device__ int count_down(int from) {
  const volatile int next = from - 1;
  return next <= 0 ? 1 : count_down(next) + next % 2;
}

__global__ void deep_recursion(int* x, bool mended) {
  x[threadIdx.x] = count_down(mended ? 10 : 10'000'000);
}

template <int Length>
__global__ void local_array(int* x) {
  volatile int scratch[Length];
  scratch[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = scratch[threadIdx.x];
}

void missing_wait(bool mended) {
  gk::managed_buffer<int> x(n);
  gk::launch_async(missing_bound, {.threads = n}, x, true);
  if (mended) gk::synchronize();
  ++x.data()[0];
}

void two_streams(gk::device_vector<int>& x, bool mended) {
  gk::stream first, second;
  for (gk::stream* each : {&first, &second}) {
    const gk::stream_scope on(*each);
    gk::launch_async(missing_bound, {.threads = n}, x, true);
    if (mended) each->synchronize();
  }
}

struct filler {
  gk::device_span<int> cells;

  void fill(bool mended) const {
    if (mended) {
      gk::for_each_index(n, [own = cells] GPUKIT_FN(std::size_t i) { own[i] = 1; });
    } else {
      gk::for_each_index(n, [this] GPUKIT_FN(std::size_t i) { cells[i] = 1; });
    }
  }
};

// False if there is no such mistake.
bool make(std::string_view mistake, bool mended) {
  std::vector<int> host(n);
  std::iota(host.begin(), host.end(), 0);
  gk::device_vector<int> x(host);
  const auto run = [&](std::string_view name, auto kernel,
                       gk::launch_config config = {.threads = n}) {
    if (name == mistake) gk::launch(kernel, config, x, mended);
    return name == mistake;
  };

  if (mistake == "past_host_argument") {
    gk::launch(missing_bound, {.threads = 100}, host, mended);
  } else if (mistake == "past_dynamic_shared") {
    gk::launch(use_dynamic_shared, {.threads = n, .shared_bytes = mended ? n * sizeof(int) : n}, x);
  } else if (mistake == "use_after_free") {
    int* const kept = x.data();
    if (!mended) x = gk::device_vector<int>();
    gk::launch(missing_bound, {.threads = n}, gk::unchecked(kept), true);
  } else if (mistake == "missing_wait") {
    missing_wait(mended);
  } else if (mistake == "two_streams") {
    two_streams(x, mended);
  } else if (mistake == "captured_this") {
    filler{x.view()}.fill(mended);
  } else if (mistake == "large_local_array") {
    gk::launch(mended ? local_array<n> : local_array<1'000'000>, {.threads = n}, x);
  } else {
    return run("missing_barrier", missing_barrier) || run("missing_syncwarp", missing_syncwarp) ||
           run("sum_between_threads", plain_sum) ||
           run("sum_between_blocks", plain_sum, {.blocks = 8, .threads = 1}) ||
           run("divided_barrier", divided_barrier) || run("divided_shuffle", divided_shuffle) ||
           run("wrong_mask", wrong_mask) || run("early_return", early_return) ||
           run("past_allocation", missing_bound, {.threads = 100}) ||
           run("view_index", view_index) || run("past_static_shared", past_static_shared) ||
           run("failed_assertion", failed_assertion) || run("thrown_exception", thrown_exception) ||
           run("deep_recursion", deep_recursion);
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool mended = argc == 3 && std::string_view(argv[2]) == "--mended";
  if ((argc != 2 && !mended) || !make(argv[1], mended)) {
    std::cerr << "usage: " << argv[0]
              << " MISTAKE [--mended]\nThe mistakes are listed in docs/checking.md.\n";
    return argc == 2 && std::string_view(argv[1]) == "--help" ? 0 : 2;
  }
  std::cout << "The kernel ran to its end.\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
