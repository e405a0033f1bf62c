// A plugin that the program opens shares its pool and its recording of a graph.
#include <gpukit/gpukit.hpp>

#include <dlfcn.h>

#include "../require.hpp"

namespace gk = gpukit;

namespace {

template <class Function>
Function* find(void* plugin, const char* name) {
  void* const found = dlsym(plugin, name);
  require(found != nullptr, name);
  return reinterpret_cast<Function*>(found);
}

void use(const char* path) {
  void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  require(plugin != nullptr, path);
  const auto increment = find<void(gk::device_vector<int>*)>(plugin, "increment");

  gk::device_vector<int> values(100'000, 0);
  require(find<std::size_t()>(plugin, "live_bytes")() == gk::memory_stats().live_bytes,
          "the plugin counts the program's vector");

  const gk::graph step = gk::graph::record([&] { increment(&values); });
  require(values.get(0) == 0, "the plugin's work is recorded, and does not run");
  step.run();
  increment(&values);
  dlclose(plugin);
  step.run();
  values += 1;
  require(gk::sum(values) == 400'000, "the plugin's work is replayed, even after dlclose");
}

}  // namespace

int main(int argc, char** argv) {
  require(argc > 1, "the command line names a plugin");
  for (int i = 1; i < argc; ++i) use(argv[i]);
}
