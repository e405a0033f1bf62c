// The library's kernels keep no arrays in thread-local storage, which comes out of every thread's
// stack. So a thread with a small stack, such as one of OpenMP's, can start and can use them.
#include <gpukit/gpukit.hpp>

#include <link.h>
#include <pthread.h>

#include <cstddef>
#include <cstdio>

namespace gk = gpukit;

namespace {

std::size_t thread_local_bytes() {
  const auto read_first_binary = [](dl_phdr_info* binary, std::size_t /*size*/, void* result) {
    for (int i = 0; i < binary->dlpi_phnum; ++i) {
      const auto& segment = binary->dlpi_phdr[i];
      if (segment.p_type == PT_TLS) *static_cast<std::size_t*>(result) = segment.p_memsz;
    }
    return 1;
  };
  std::size_t bytes = 0;
  dl_iterate_phdr(read_first_binary, &bytes);
  return bytes;
}

void* compute(void* /*unused*/) {
  const gk::device_matrix<float> ones(40, 40, 1.0F);
  const gk::device_vector<int> places(100, 1);
  gk::device_vector<int> counts(2);
  gk::scatter_add(places, places, counts);
  std::printf("%g, %g and %d\n", gk::sum(gk::matmul(ones, ones)), gk::sum(ones, gk::per_col).get(0),
              counts.get(1));
  return nullptr;
}

}  // namespace

int main() {
  if (thread_local_bytes() > 1024) {
    std::printf("%zu bytes are thread-local\n", thread_local_bytes());
    return 1;
  }
  pthread_attr_t small;
  pthread_t thread{};
  const bool ran = pthread_attr_init(&small) == 0 &&
                   pthread_attr_setstacksize(&small, std::size_t{256} * 1024) == 0 &&
                   pthread_create(&thread, &small, compute, nullptr) == 0 &&
                   pthread_join(thread, nullptr) == 0;
  return ran ? 0 : 1;
}
