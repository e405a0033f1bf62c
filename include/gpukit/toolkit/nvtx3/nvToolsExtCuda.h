/// \file
/// Programs include this beside nvToolsExt.h. The names for the driver API's objects are not here.
#pragma once

#include <gpukit/toolkit/nvtx3/nvToolsExt.h>
