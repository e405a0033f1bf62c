/// \file
/// Part of cooperative_groups.h here.
#pragma once

#include <gpukit/toolkit/cooperative_groups.h>
