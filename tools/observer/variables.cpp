// Defines the calls by which a program tells of its variables, and of the types that its kernels
// see memory as.

#include "observer.hpp"

#include <gpukit/backend/cpu/observer.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace gpukit_cpu::observer {

using namespace gpukit_tools;

namespace {

void set_alignment(const entry& in, const volatile void* data, std::size_t alignment) {
  allocation* const memory = in->memory.find(number_of(data));
  if (memory == nullptr) return;
  if (std::exchange(memory->typed_in_launch, in->launches_ended) != in->launches_ended)
    memory->alignment = memory->declared_alignment;
  memory->alignment = std::max(memory->alignment, alignment);
  memory->widest_alignment = std::max(memory->widest_alignment, alignment);
  if (number_of(data) % alignment != 0) memory->unmet_alignment = alignment;
}

}  // namespace

bool adopt(const volatile void* data, std::size_t bytes, space where, const char* name,
           std::size_t alignment) {
  const entry in;
  if (allocation* const made = in->memory.adopt(number_of(data), bytes)) {
    made->where = where;
    made->name = name;
    made->made_at = in->tree.here();
    made->declare_alignment(alignment);
    in->sink->allocated(*made);
  }
  return true;
}

void disown(const void* data) { entry()->memory.disown(number_of(data)); }

bool expect_unknown_variables() { return entry()->has_unknown_variables = true; }

void* with_alignment(const volatile void* data, std::size_t alignment) {
  if (current_actor == actor::kernel) set_alignment(entry(), data, alignment);
  return const_cast<void*>(data);
}

void note_argument(const volatile void* data, std::size_t alignment) {
  const entry in;
  set_alignment(in, data, alignment);
  const allocation* const memory = in->memory.find(number_of(data));
  if (memory == nullptr) {
    in->host_arguments.push_back(number_of(data));
  } else if (memory->where != space::shared && !memory->name.empty()) {
    in->sink->passed_variable(*memory, number_of(data));
  }
}

void give_address(const void* symbol) {
  const entry in;
  if (const allocation* const memory = in->memory.find(number_of(symbol)))
    in->sink->gave_address(*memory);
}

}  // namespace gpukit_cpu::observer
