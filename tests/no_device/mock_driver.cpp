// A libcuda.so.1 that gives its version as MOCK_VERSION, and fails to start with MOCK_STATUS.
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value ? std::stoi(value) : otherwise;
}

// Stands for every other function. It writes no results, so it must never report success.
int refuse() { return setting("MOCK_STATUS", 999); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" int cuDriverGetVersion(int* version) {
  *version = setting("MOCK_VERSION", 0);
  return 0;
}

extern "C" int cuInit(unsigned) { return refuse(); }

// The runtime finds the driver's functions through this one.
extern "C" int cuGetProcAddress_v2(const char* name, void** function, int, unsigned long, int*) {
  *function = reinterpret_cast<void*>(refuse);
  if (std::string_view(name) == "cuDriverGetVersion") {
    *function = reinterpret_cast<void*>(cuDriverGetVersion);
  } else if (std::string_view(name) == "cuGetProcAddress") {
    *function = reinterpret_cast<void*>(cuGetProcAddress_v2);
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
