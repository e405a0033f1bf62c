// Reading the answers of the programs that name source lines.

#include "../../tools/observer/source_line.hpp"

#include <catch2/catch_test_macros.hpp>

using gpukit_tools::lines_by_address;

TEST_CASE("addr2line's answer gives each address its lines, and an unknown one none") {
  CHECK(gpukit_tools::lines_from_addr2line(
            "0x10\n/a/../b c.cu:3 (discriminator 1)\n/d.cu:9\n0x20\n??:0\n0x30\n/e:f.cu:12\n") ==
        lines_by_address{{{"/b c.cu", 3}, {"/d.cu", 9}}, {}, {{"/e:f.cu", 12}}});
}

TEST_CASE("atos's answer gives each address its lines, and an unknown one none") {
  CHECK(gpukit_tools::lines_from_atos("f(void (*) (int)) (in a.out) (/b (1).cu:3)\n"
                                      "ns::g() (in a.out) (/d.cu:9)\n\n"
                                      "start (in a.out) + 20\n\n0x30\n\n"
                                      "main (in a.out) (/e.cu:12)\n") ==
        lines_by_address{{{"/b (1).cu", 3}, {"/d.cu", 9}}, {}, {}, {{"/e.cu", 12}}});
}
