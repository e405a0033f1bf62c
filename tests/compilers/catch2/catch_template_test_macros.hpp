/// \file
/// Catch2 2 has these macros in its one header.
#pragma once

#include <catch2/catch_test_macros.hpp>
