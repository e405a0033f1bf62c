/// \file
/// Stands in for Catch2 3 in a cross build. Version 2 is one header, so it serves any target.
#pragma once

#include <catch2/catch.hpp>

#define STATIC_CHECK STATIC_REQUIRE
