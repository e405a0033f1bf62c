/// \file
/// The library's version. The CMake project reads it from here.
#pragma once

/// Major version.
#define GPUKIT_VERSION_MAJOR 1
/// Minor version.
#define GPUKIT_VERSION_MINOR 1
/// Patch version.
#define GPUKIT_VERSION_PATCH 0
