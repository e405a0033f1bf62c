// Correct code that looks like a mistake. `gpukit check` must say nothing of any of it.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

#include "expect.h"

namespace cg = cooperative_groups;

// Managed memory that nothing has written.
template <class T>
struct fresh {
  T* data = nullptr;

  explicit fresh(int count) { cudaMallocManaged(&data, count * sizeof(T)); }
  fresh(const fresh&) = delete;
  fresh& operator=(const fresh&) = delete;
  ~fresh() { cudaFree(data); }

  T at(int i) const {
    cudaDeviceSynchronize();
    return data[i];
  }
};

__device__ int own() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void guesses(int* cells) {
  int seen = cells[0];
  for (int expected = -1; expected != seen;) {
    expected = seen;
    seen = atomicCAS(cells, expected, expected + 2);
  }
  if (cells[1] < own()) atomicMax(cells + 1, own());
}

__global__ void stop_early(volatile int* found) {
  for (int i = own(); i < 1000 && *found == 0; i += gridDim.x * blockDim.x) {
    if (i % 300 == 299) *found = i;
  }
}

__device__ unsigned tickets = 0;

// Every thread fences, and one draws the ticket after a barrier.
__global__ void last_block_sums(int* parts, int* total) {
  __shared__ bool is_last;
  parts[own()] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  for (unsigned i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x)
    atomicAdd(total, parts[i]);
  if (threadIdx.x == 0) tickets = 0;
}

// Each block waits for the next, and then reads what all later ones have written.
__global__ void chain(int* sums, volatile unsigned* turn) {
  if (threadIdx.x != 0) return;
  while (*turn != blockIdx.x) continue;
  __threadfence();
  int sum = 1;
  for (unsigned later = blockIdx.x + 1; later < gridDim.x; ++later) sum += sums[later];
  sums[blockIdx.x] = sum;
  __threadfence();
  *turn = blockIdx.x - 1;
}

__global__ void warp_to_warp(int* out) {
  __shared__ int message;
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 40) {
    message = 7;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) continue;
    __threadfence_block();
    *out = message;
  }
}

__global__ void in_groups(int* x) {
  __shared__ int cells[128];
  const auto half = cg::tiled_partition<16>(cg::this_thread_block());
  const auto pair = cg::tiled_partition<64>(cg::this_thread_block());
  cells[threadIdx.x] = 1;
  half.sync();
  int sum = cells[threadIdx.x ^ 8];
  pair.sync();
  sum += cells[threadIdx.x ^ 32];
  x[own()] = cg::reduce(half, sum, cg::plus<int>());
  cg::this_grid().sync();
  sum = x[(own() + 128) % 384];
  cg::this_grid().sync();
  x[own()] = sum + 1;
}

// Lane 0 overwrites what the others have read, once it has their values.
__global__ void sum_in_place(int* x) {
  int sum = x[0] + x[threadIdx.x];
  for (int step = 16; step != 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) x[0] = sum;
}

void threads() {
  const fresh<int> x(384), total(1);
  cudaMemset(x.data, 0, 384 * sizeof(int));
  guesses<<<3, 64>>>(x.data);
  EXPECT(x.at(0), 384);
  EXPECT(x.at(1), 191);
  stop_early<<<3, 64>>>(x.data + 2);
  EXPECT(x.at(2) % 300, 299);
  *total.data = 0;
  last_block_sums<<<6, 64>>>(x.data, total.data);
  last_block_sums<<<6, 64>>>(x.data, total.data);
  EXPECT(total.at(0), 768);
  sum_in_place<<<1, 32>>>(x.data);
  EXPECT(x.at(0), 64);
  *total.data = 4;
  chain<<<5, 32>>>(x.data, reinterpret_cast<unsigned*>(total.data));
  EXPECT(x.at(0), 16);
  warp_to_warp<<<1, 64>>>(x.data);
  EXPECT(x.at(0), 7);
  int* argument = x.data;
  void* arguments[] = {&argument};
  cudaLaunchCooperativeKernel(in_groups, 3, 128, arguments);
  EXPECT(x.at(383), 33);
}

struct padded {
  char kind;
  double weight;
  int count;
};
struct alignas(64) cache_line {
  int count;
};
struct alignas(16) place {
  float x, y, z;
};

__global__ void set_members(padded* all, place* places, cache_line* lines) {
  lines[own()].count = 5;
  all[own()].kind = 1, all[own()].weight = 2, all[own()].count = 3;
  places[own()].x = places[own()].y = places[own()].z = 4;
}

__global__ void copy_structs(padded* to, const padded* from) {
  padded one = from[own()];
  ++one.count;
  to[own()] = one;
}

__global__ void set_bytes(char* text) { text[own()] = static_cast<char>(own()); }

__device__ int twice(int x) { return 2 * x; }
__device__ int (*operation)(int) = twice;
__constant__ alignas(int2) int factors[2] = {3, 5}, bias = 1;
__managed__ int result;

// It owns memory of the host's, which the kernel never uses.
struct handle {
  int* data;
  std::shared_ptr<int> owner;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel takes a copy
__global__ void use_everything(handle out) {
  static int calls;
  const char* const digits = "0123";
  int* const room = new int[2]{1, 2};
  void* const more = malloc(8);
  memcpy(more, room, 8);
  *out.data = result = operation(static_cast<int*>(more)[1]) * factors[1] + bias +
                       digits[threadIdx.x] - '0' + calls++;
  free(more);
  delete[] room;
}

// Its member template is named without `template`, which only the class itself can do.
template <int Size>
struct table {
  int cells[Size];

  template <int Value>
  __device__ void set() {
    cells[0] = Value;
  }

  __device__ static int run() {
    __shared__ alignas(16) table<Size> own;
    __shared__ struct {
      int *first, second;
    } pair, pairs[2];
    __shared__ __align__(16) int (*rows)[Size];
    own.set<3>();
    pair.second = 4, pairs[1].first = &pair.second, rows = &own.cells;
    return [] { return (*rows)[0] + *pairs[1].first; }();
  }
};

__global__ void declare_shared(int* out) { *out = table<2>::run(); }

void memory() {
  const fresh<padded> structs(64), copies(64), more(128);
  const fresh<place> places(64);
  const fresh<cache_line> lines(64);
  set_members<<<1, 64>>>(structs.data, places.data, lines.data);
  cache_line host_lines[64];
  cudaMemcpy(host_lines, lines.data, sizeof host_lines, cudaMemcpyDeviceToHost);
  copy_structs<<<1, 64>>>(copies.data, structs.data);
  std::vector<padded> host(64);
  std::vector<place> host_places(64);
  cudaMemcpy(host.data(), structs.data, 64 * sizeof(padded), cudaMemcpyDeviceToHost);
  cudaMemcpy(host_places.data(), places.data, 64 * sizeof(place), cudaMemcpyDeviceToHost);
  cudaMemcpy(more.data + 64, more.data, 64 * sizeof(padded), cudaMemcpyDeviceToDevice);
  EXPECT(host[63].weight, 2);
  EXPECT(copies.at(63).count, 4);
  EXPECT(host_places[63].z, 4);

  const fresh<char> text(256);
  set_bytes<<<2, 128>>>(text.data);
  EXPECT(text.at(0xcd), static_cast<char>(0xcd));

  const fresh<int> number(1);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): as a course would read it
  EXPECT(std::sscanf("205", "%d", number.data), 1);
  EXPECT(number.at(0), 205);
  declare_shared<<<1, 1>>>(number.data);
  EXPECT(number.at(0), 7);
  use_everything<<<1, 1>>>({number.data, std::make_shared<int>()});
  EXPECT(number.at(0), 21);
  EXPECT(result, 21);
}

__global__ void add_one(int* x, int stride) { ++x[own() * stride]; }

void CUDART_CB double_first(void* x) { *static_cast<int*>(x) *= 2; }

__global__ void count_on_both_sides(int* count) { atomicAdd_system(count, 1); }

__device__ int asked_for, pointed_at;
__device__ int* pointer = &pointed_at;

void with_the_host() {
  int* address = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), asked_for);
  add_one<<<1, 1>>>(address, 1);
  cudaMemcpyFromSymbol(static_cast<void*>(&address), pointer, sizeof address);
  add_one<<<1, 1>>>(address, 1);

  const fresh<int> count(1);
  *count.data = 0;
  count_on_both_sides<<<1, 1>>>(count.data);
  __sync_fetch_and_or(count.data, 0);
  EXPECT(count.at(0) <= 1, true);
}

void streams() {
  cudaStream_t blocking{}, apart{};
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t done{};
  cudaEventCreate(&done);
  std::vector<int> host(128);
  cudaHostRegister(host.data(), 512, cudaHostRegisterDefault);

  int* x = nullptr;
  cudaMallocAsync(&x, 512, nullptr);
  cudaMemset(x, 0, 512);
  cudaEventRecord(done);
  cudaStreamWaitEvent(apart, done);
  add_one<<<1, 64, 0, blocking>>>(x, 2);
  add_one<<<1, 64, 0, apart>>>(x + 1, 2);
  while (cudaStreamQuery(apart) != cudaSuccess) continue;
  add_one<<<1, 128>>>(x, 1);

  cudaGraph_t graph{};
  cudaGraphExec_t steps{};
  cudaStreamBeginCapture(apart, cudaStreamCaptureModeGlobal);
  add_one<<<1, 128, 0, apart>>>(x, 1);
  cudaMemcpyAsync(host.data(), x, 512, cudaMemcpyDeviceToHost, apart);
  cudaLaunchHostFunc(apart, double_first, host.data());
  cudaStreamEndCapture(apart, &graph);
  cudaGraphInstantiate(&steps, graph, 0);
  cudaGraphLaunch(steps, blocking);
  cudaEventRecord(done, blocking);
  cudaFreeAsync(x, blocking);
  cudaEventSynchronize(done);
  EXPECT(host[0], 6);
  EXPECT(host[127], 3);
  cudaHostUnregister(host.data());
}

int main() {
  threads();
  memory();
  with_the_host();
  streams();
  FINISH();
  return failures();
}
