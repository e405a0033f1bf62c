// Calls that the comments on memory, launches, streams and measuring show.
#pragma once

#include "../expect.hpp"

inline void basics_in_comments() {}
