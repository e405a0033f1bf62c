/// \file
/// A toolkit header name. On the CPU back end, cooperative_groups.h has its contents.
#pragma once

#include <gpukit/toolkit/cooperative_groups.h>
