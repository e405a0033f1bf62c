// Calls that the comments on expressions and algorithms show.
#pragma once

#include "../expect.hpp"

inline void arrays_in_comments() {}
