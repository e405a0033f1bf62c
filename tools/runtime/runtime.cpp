// The CPU back end's definitions, compiled once for every program that the command builds.

#include <gpukit/toolkit/runtime/all.hpp>
#include <gpukit/toolkit/runtime/random_calls.hpp>
