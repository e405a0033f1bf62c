// Calls that the comments on the opt-in headers show.
#pragma once

#include "../expect.hpp"

inline void libraries_in_comments() {}
